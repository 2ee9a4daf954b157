BEGIN TRANSACTION;
CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2ab430510001s39LXxeFUuVKsc','ses_d54bcfb74ffecdjR09RxoeODJR',1798169625872,1798169629785,'{"role":"user","time":{"created":1798169625872},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab4305390013LEl3sDoBBBTj0','ses_d54bcfb74ffecdjR09RxoeODJR',1798169625913,1798169629744,'{"parentID":"msg_2ab430510001s39LXxeFUuVKsc","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169625913,"completed":1798169629742},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ab431b8a001t8Hzn87CcxQd43','ses_d54bcfb74ffecdjR09RxoeODJR',1798169631626,1798169633645,'{"role":"user","time":{"created":1798169631626},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab431b9b001f9ODzQ2GiEoKP6','ses_d54bcfb74ffecdjR09RxoeODJR',1798169631643,1798169633449,'{"parentID":"msg_2ab431b8a001t8Hzn87CcxQd43","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169631643,"completed":1798169633448},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ab4322ad001coShiNYCezWTFC','ses_d54bcfb74ffecdjR09RxoeODJR',1798169633453,1798169633612,'{"parentID":"msg_2ab431b8a001t8Hzn87CcxQd43","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169633453,"completed":1798169633611},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2ab4336570016UaP7SEUzO2ZCY','ses_d54bcfb74ffecdjR09RxoeODJR',1798169638487,1798169640538,'{"role":"user","time":{"created":1798169638487},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[{"file":"a.txt","patch":"Index: a.txt\n===================================================================\n--- a.txt\t\n+++ a.txt\t\n@@ -0,0 +1,1 @@\n+one\n","additions":1,"deletions":0,"status":"added"}]}}');
INSERT INTO "message" VALUES('msg_2ab4336640014PTTctmK6Sy6vx','ses_d54bcfb74ffecdjR09RxoeODJR',1798169638500,1798169640357,'{"parentID":"msg_2ab4336570016UaP7SEUzO2ZCY","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169638500,"completed":1798169640356},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ab433daa001DJrQyHWzi2h1hL','ses_d54bcfb74ffecdjR09RxoeODJR',1798169640362,1798169640494,'{"parentID":"msg_2ab4336570016UaP7SEUzO2ZCY","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169640362,"completed":1798169640493},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2ab435138001i7Gj91uidE4wX7','ses_d54bcfb74ffecdjR09RxoeODJR',1798169645368,1798169647282,'{"role":"user","time":{"created":1798169645368},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab435145001mCRU8aRn31OQ5l','ses_d54bcfb74ffecdjR09RxoeODJR',1798169645381,1798169647247,'{"parentID":"msg_2ab435138001i7Gj91uidE4wX7","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169645381,"completed":1798169647245},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ab436043001DrVIT9Xh1LqKCL','ses_d54bcfb74ffecdjR09RxoeODJR',1798169649219,1798169649270,'{"role":"user","time":{"created":1798169649219},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab436052001gJzMq0fYtlMOVQ','ses_d54bcfb74ffecdjR09RxoeODJR',1798169649234,1798169651851,'{"parentID":"msg_2ab436043001DrVIT9Xh1LqKCL","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0,"tokens":{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169649234,"completed":1798169651850},"error":{"name":"MessageAbortedError","data":{"message":"Aborted"}}}');
INSERT INTO "message" VALUES('msg_2ab43786c001iKwFZDDQEKzqj0','ses_d54bcfb74ffecdjR09RxoeODJR',1798169655404,1798169655484,'{"role":"user","time":{"created":1798169655404},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab43787d0016NGDmexbdHJOkr','ses_d54bcfb74ffecdjR09RxoeODJR',1798169655422,1798169655521,'{"parentID":"msg_2ab43786c001iKwFZDDQEKzqj0","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0,"tokens":{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169655422,"completed":1798169655519},"error":{"name":"APIError","data":{"message":"Scripted failure 400","statusCode":400,"isRetryable":false,"responseHeaders":{"content-length":"105","content-type":"application/json","date":"Fri, 25 Dec 2026 03:34:15 GMT","server":"BaseHTTP/0.6 Python/3.11.7"},"responseBody":"{\"type\": \"error\", \"error\": {\"type\": \"api_error\", \"code\": \"api_error\", \"message\": \"Scripted failure 400\"}}","metadata":{"url":"http://127.0.0.1:40515/v1/chat/completions"}}}}');
INSERT INTO "message" VALUES('msg_2ab439309001s7uIGR1rEPi5ii','ses_d54bcfb74ffecdjR09RxoeODJR',1798169662217,1798169662220,'{"time":{"created":1798169662217},"role":"user","agent":"build","model":{"providerID":"mock","modelID":"mock-model"}}');
INSERT INTO "message" VALUES('msg_2ab439310001kjp2RkhAiTZFsF','ses_d54bcfb74ffecdjR09RxoeODJR',1798169662224,1798169662254,'{"parentID":"msg_2ab439309001s7uIGR1rEPi5ii","mode":"build","agent":"build","cost":0,"path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"time":{"created":1798169662224,"completed":1798169662252},"role":"assistant","tokens":{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}},"modelID":"mock-model","providerID":"mock"}');
INSERT INTO "message" VALUES('msg_2ab43a2eb001RNshMksXY3cUip','ses_d54bcfb74ffecdjR09RxoeODJR',1798169666283,1798169666439,'{"role":"user","model":{"providerID":"mock","modelID":"mock-model"},"agent":"build","time":{"created":1798169666283},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab43a2f9001Xb4N9M5WbPdP1V','ses_d54bcfb74ffecdjR09RxoeODJR',1798169666297,1798169666411,'{"role":"assistant","parentID":"msg_2ab43a2eb001RNshMksXY3cUip","mode":"compaction","agent":"compaction","summary":true,"path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169666297,"completed":1798169666410},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2ab43b67a001ODw2IH1y5GdRVZ','ses_d54bcfb74ffecdjR09RxoeODJR',1798169671290,1798169671410,'{"role":"user","time":{"created":1798169671290},"agent":"build","model":{"providerID":"mock","modelID":"mock-model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ab43b6840014gHKe16wFKHVuw','ses_d54bcfb74ffecdjR09RxoeODJR',1798169671300,1798169671388,'{"parentID":"msg_2ab43b67a001ODw2IH1y5GdRVZ","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/tmp/demo/project","root":"/tmp/demo/project"},"cost":0.0048,"tokens":{"total":1280,"input":1200,"output":80,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"mock-model","providerID":"mock","time":{"created":1798169671300,"completed":1798169671387},"finish":"stop"}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2ab430515001bTOvy7x54EdYPB','msg_2ab430510001s39LXxeFUuVKsc','ses_d54bcfb74ffecdjR09RxoeODJR',1798169625885,1798169625887,'{"type":"text","text":"RUN: touch denied"}');
INSERT INTO "part" VALUES('prt_2ab430c4d001BydYRVtv2kQFkQ','msg_2ab4305390013LEl3sDoBBBTj0','ses_d54bcfb74ffecdjR09RxoeODJR',1798169627725,1798169629605,'{"type":"tool","tool":"bash","callID":"call_463a002a4e41458a9f32fe4e","state":{"status":"error","input":{"command":"touch denied","description":"Run the scripted command"},"error":"The user rejected permission to use this specific tool call.","time":{"start":1798169627743,"end":1798169629599}}}');
INSERT INTO "part" VALUES('prt_2ab431b8b001VcWwWve01owx99','msg_2ab431b8a001t8Hzn87CcxQd43','ses_d54bcfb74ffecdjR09RxoeODJR',1798169631631,1798169631633,'{"type":"text","text":"RUN: echo oops; exit 3\nSAY: It failed."}');
INSERT INTO "part" VALUES('prt_2ab431bea001BKwcQhSDMFqfEf','msg_2ab431b9b001f9ODzQ2GiEoKP6','ses_d54bcfb74ffecdjR09RxoeODJR',1798169631722,1798169633395,'{"type":"tool","tool":"bash","callID":"call_f1fcdfbd2f524c9b95f7df91","state":{"status":"completed","input":{"command":"echo oops; exit 3","description":"Run the scripted command"},"output":"oops\n","metadata":{"output":"oops\n","exit":3,"truncated":false},"title":"echo oops; exit 3","time":{"start":1798169631731,"end":1798169633393}}}');
INSERT INTO "part" VALUES('prt_2ab4322eb0012UD4YqsX9FVtVt','msg_2ab4322ad001coShiNYCezWTFC','ses_d54bcfb74ffecdjR09RxoeODJR',1798169633515,1798169633520,'{"type":"text","text":"It failed.","time":{"start":1798169633515,"end":1798169633519}}');
INSERT INTO "part" VALUES('prt_2ab433658001eDI1ESyI5wc73V','msg_2ab4336570016UaP7SEUzO2ZCY','ses_d54bcfb74ffecdjR09RxoeODJR',1798169638491,1798169638492,'{"type":"text","text":"WRITE: /tmp/demo/project/a.txt one\nSAY: Wrote it."}');
INSERT INTO "part" VALUES('prt_2ab4336b1001fCiy5203Fvh118','msg_2ab4336640014PTTctmK6Sy6vx','ses_d54bcfb74ffecdjR09RxoeODJR',1798169638578,1798169640266,'{"type":"tool","tool":"write","callID":"call_9c9ff7c6c4644bb2b430a1df","state":{"status":"completed","input":{"filePath":"/tmp/demo/project/a.txt","content":"one\n"},"output":"Wrote file successfully.","metadata":{"diagnostics":{},"filepath":"/tmp/demo/project/a.txt","exists":false,"truncated":false},"title":"a.txt","time":{"start":1798169638585,"end":1798169640265}}}');
INSERT INTO "part" VALUES('prt_2ab433d9f0016Sozgfbf2V3Oi8','msg_2ab4336640014PTTctmK6Sy6vx','ses_d54bcfb74ffecdjR09RxoeODJR',1798169640352,1798169640353,'{"type":"patch","hash":"4b825dc642cb6eb9a060e54bf8d69288fbee4904","files":["/tmp/demo/project/a.txt"]}');
INSERT INTO "part" VALUES('prt_2ab433deb001N466tR1xjb4x26','msg_2ab433daa001DJrQyHWzi2h1hL','ses_d54bcfb74ffecdjR09RxoeODJR',1798169640427,1798169640430,'{"type":"text","text":"Wrote it.","time":{"start":1798169640427,"end":1798169640429}}');
INSERT INTO "part" VALUES('prt_2ab435139001DXyZqVR4cXRYbS','msg_2ab435138001i7Gj91uidE4wX7','ses_d54bcfb74ffecdjR09RxoeODJR',1798169645372,1798169645373,'{"type":"text","text":"WRITE: /tmp/demo/project/b.txt two"}');
INSERT INTO "part" VALUES('prt_2ab435189001URnyow6M5uMKoP','msg_2ab435145001mCRU8aRn31OQ5l','ses_d54bcfb74ffecdjR09RxoeODJR',1798169645449,1798169647175,'{"type":"tool","tool":"write","callID":"call_86818b8295914918ac3ab2d9","state":{"status":"error","input":{"filePath":"/tmp/demo/project/b.txt","content":"two\n"},"error":"The user rejected permission to use this specific tool call.","time":{"start":1798169645456,"end":1798169647167}}}');
INSERT INTO "part" VALUES('prt_2ab436044001Hr17LXhZAuY7Pg','msg_2ab436043001DrVIT9Xh1LqKCL','ses_d54bcfb74ffecdjR09RxoeODJR',1798169649224,1798169649225,'{"type":"text","text":"SLOW: 20"}');
INSERT INTO "part" VALUES('prt_2ab4362830012i3NR4x8N5uZsE','msg_2ab436052001gJzMq0fYtlMOVQ','ses_d54bcfb74ffecdjR09RxoeODJR',1798169649795,1798169651849,'{"type":"text","text":"tick 1\ntick 2\ntick 3\ntick 4\ntick 5\n","time":{"start":1798169649795,"end":1798169651848}}');
INSERT INTO "part" VALUES('prt_2ab43786d001EU9U63wkh0s4OJ','msg_2ab43786c001iKwFZDDQEKzqj0','ses_d54bcfb74ffecdjR09RxoeODJR',1798169655409,1798169655410,'{"type":"text","text":"FAIL: 400"}');
INSERT INTO "part" VALUES('prt_2ab43930d001xKkgT7bu8kclgz','msg_2ab439309001s7uIGR1rEPi5ii','ses_d54bcfb74ffecdjR09RxoeODJR',1798169662222,1798169662223,'{"type":"text","text":"The following tool was executed by the user","synthetic":true}');
INSERT INTO "part" VALUES('prt_2ab439313001C2pXccH3IZf5nf','msg_2ab439310001kjp2RkhAiTZFsF','ses_d54bcfb74ffecdjR09RxoeODJR',1798169662228,1798169662256,'{"type":"tool","tool":"bash","callID":"01MANM74RKV9ER2E317TVQ6CV9","state":{"status":"completed","time":{"start":1798169662227,"end":1798169662252},"input":{"command":"echo typed"},"title":"","metadata":{"output":"typed\n"},"output":"typed\n"}}');
INSERT INTO "part" VALUES('prt_2ab43a2ed001nqp2sfza2rgAIz','msg_2ab43a2eb001RNshMksXY3cUip','ses_d54bcfb74ffecdjR09RxoeODJR',1798169666286,1798169666287,'{"type":"compaction","auto":false}');
INSERT INTO "part" VALUES('prt_2ab43a329001iwyGZdChaWtboV','msg_2ab43a2f9001Xb4N9M5WbPdP1V','ses_d54bcfb74ffecdjR09RxoeODJR',1798169666345,1798169666348,'{"type":"text","text":"The client offers no tool for run.","time":{"start":1798169666345,"end":1798169666348}}');
INSERT INTO "part" VALUES('prt_2ab43b67b001w4Xj2i0mH0V6OW','msg_2ab43b67a001ODw2IH1y5GdRVZ','ses_d54bcfb74ffecdjR09RxoeODJR',1798169671293,1798169671294,'{"type":"text","text":"SAY: After compaction."}');
INSERT INTO "part" VALUES('prt_2ab43b6aa001VRpOFEufr3eg42','msg_2ab43b6840014gHKe16wFKHVuw','ses_d54bcfb74ffecdjR09RxoeODJR',1798169671338,1798169671341,'{"type":"text","text":"After compaction.","time":{"start":1798169671338,"end":1798169671340}}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d54bcfb74ffecdjR09RxoeODJR','global',NULL,NULL,'playful-rocket','/tmp/demo/project','','Demo task','1.19.5',NULL,0,0,0,NULL,NULL,0.0384,9600,640,0,0,0,NULL,NULL,'build','{"id":"mock-model","providerID":"mock"}',1798169625740,1798169671394,NULL,NULL);
COMMIT;
