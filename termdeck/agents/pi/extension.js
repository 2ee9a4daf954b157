// Loaded into each pi that termdeck starts. It holds pi to a permission mode, brings its requests
// to the inbox, and names its conversation. pi blocks a call whose handler throws.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"

import { ask, run } from "./asking.js"
import { EDITING, MODES, objection, placed } from "./rights.js"

// The reader of pi's logs knows a denial by these words.
const DENIED = "The user denied this."
const REFUSED = "Not allowed in this run"
const ESCAPE = /^\u200b/
const TYPING_PAUSE_MS = 1000
const FRAME_MS = 50
const RUN_BEGUN_MS = 2000

const { hook, folder, guard, worker } = JSON.parse(process.env.TERMDECK_PI || "{}")
// A worker's pane that the user resumes is given no mode, and must not gain every right by that.
const { mode: workerMode = "full" } = JSON.parse(process.env.TERMDECK_WORKER_RIGHTS || "{}")
const UNNAMED_MODE = workerMode === "full" ? "full" : "ask"

export default function (pi) {
  holdToMode(pi)
  nameConversation(pi)
  addToResponses(pi)
  reportMissingLogin(pi)
  // Otherwise pi reports that it is done before it has drawn the end of its reply.
  pi.on("agent_end", (_event, ctx) => (ctx.hasUI ? sleep(FRAME_MS) : undefined))
  // termdeck puts this before a prompt that pi would take for a command, or for a file's name.
  pi.on("input", ({ text }) => {
    if (ESCAPE.test(text)) return { action: "transform", text: text.replace(ESCAPE, "") }
  })
}

function holdToMode(pi) {
  pi.registerFlag("termdeck-permission", { type: "string", description: MODES.join(", ") })
  const mode = () => pi.getFlag("termdeck-permission") ?? UNNAMED_MODE
  const rights = { worker, skills: [] }
  const granted = new Set()
  let lastKeyAt = 0
  let asking = Promise.resolve()

  pi.on("session_start", (_event, ctx) => {
    ctx.ui.onTerminalInput(() => void (lastKeyAt = Date.now()))
  })

  pi.on("before_agent_start", ({ systemPromptOptions }) => {
    rights.skills = (systemPromptOptions.skills ?? []).map((skill) => skill.baseDir)
  })

  // pi loads its extensions again for each conversation, and goes on without one that is gone.
  pi.on("session_shutdown", ({ reason }) => {
    const isGone = reason !== "quit" && !existsSync(fileURLToPath(import.meta.url))
    if (isGone && mode() !== "full") process.kill(process.pid, "SIGTERM")
  })

  pi.on("tool_call", async ({ toolName: name, input }, ctx) => {
    rights.mode = mode()
    if (!MODES.includes(rights.mode)) throw new Error(`There is no permission mode ${rights.mode}`)
    const tool = pi.getAllTools().find((one) => one.name === name) ?? { name }
    const why = await refusal(rights, tool, input, ctx)
    if (!why) return
    if (!ctx.hasUI || (rights.mode === "read-only" && !worker)) return { block: true, reason: why }

    // A script may call several tools at once, and pi shows only the latest dialog.
    const asked = asking.then(async () => {
      const always = lastingGrant(rights, tool, input, ctx.cwd)
      if (granted.has(always.key)) return
      // A key that was meant for the input box must not answer.
      while (Date.now() - lastKeyAt < TYPING_PAUSE_MS) await sleep(100)
      const { decision, text } = await ask(hook, name, input, always.words, ctx)
      if (decision === "always" && always.key) granted.add(always.key)
      if (decision === "approve" || decision === "always") return
      return { block: true, reason: text ? `${DENIED} They said: ${text}` : DENIED }
    })
    asking = asked.catch(() => {})
    return asked
  })
}

// In words for the model: why the call may not run unasked. Nothing if it may.
async function refusal(rights, tool, input, ctx) {
  if (worker && tool.name === "bash") {
    const granted = [...worker.commands, ...worker.checks].includes(input.command.trim())
    if (worker.any_command || granted) return ""
    const said = guard && (await run(guard, { command: input.command, cwd: ctx.cwd }, ctx.signal))
    return said?.refusal ?? `${REFUSED}: the command could not be checked.`
  }
  const why = objection(rights, tool, input, ctx.cwd)
  if (why) return `${REFUSED}: ${why}. Go on in another way.`
  if (!guard || !worker.policies.length) return ""
  const paths = typeof input.path === "string" ? [placed(input.path, ctx.cwd)] : []
  const call = { tool: tool.name, paths, edits: EDITING.includes(tool.name) }
  return (await run(guard, call, ctx.signal))?.refusal ?? `${REFUSED}: it could not be checked.`
}

// What approving always would cover. It has no key where nothing can be granted.
function lastingGrant(rights, tool, input, cwd) {
  const lasting = (key, what) => ({ key, words: `${what}, while this conversation is open` })
  if (tool.name === "bash") return lasting(`$ ${input.command}`, "This very command")
  if (!EDITING.includes(tool.name)) return lasting(tool.name, `Every call of ${tool.name}`)
  const isPlain = !objection({ ...rights, mode: "edits" }, tool, input, cwd)
  return isPlain ? lasting("edits", "Every edit in its folder") : {}
}

function nameConversation(pi) {
  if (!folder) return
  const file = join(folder, `${process.pid}`)
  pi.on("session_start", (_event, ctx) => {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(file, `${ctx.sessionManager.getSessionId()}\n`)
  })
  pi.on("session_shutdown", ({ reason }) => {
    if (reason === "quit") rmSync(file, { force: true })
  })
}

// pi knows when a limit ends, and how large the model's context is, but logs neither.
function addToResponses(pi) {
  let wait = 0
  pi.on("after_provider_response", ({ status, headers }) => {
    wait = status === 429 ? Number(headers["retry-after"]) : 0
  })
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant") return
    const added = { contextWindow: ctx.model?.contextWindow }
    if (wait >= 60 && message.stopReason === "error" && message.errorMessage) {
      const minutes = Math.ceil(wait / 60)
      const reset = ` (resets in ${Math.floor(minutes / 60)}h ${minutes % 60}m)`
      added.errorMessage = message.errorMessage.replace(/$/m, reset)
    }
    wait = 0
    return { message: { ...message, ...added } }
  })
}

// With no login, pi drops a prompt before its run begins, and so reports nothing.
function reportMissingLogin(pi) {
  let timer
  const report = () => {
    const message = Buffer.from("Not logged in; run /login").toString("base64")
    process.stdout.write(`\x1b]7501;state=error:app=pi:msg=${message}\x1b\\`)
  }
  pi.on("input", (_event, ctx) => {
    const isLoggedIn = ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model)
    clearTimeout(timer)
    if (ctx.mode === "tui" && !isLoggedIn) timer = setTimeout(report, RUN_BEGUN_MS)
  })
  pi.on("before_agent_start", () => clearTimeout(timer))
  pi.on("session_shutdown", () => clearTimeout(timer))
}
