"""Long answers in Markdown, made of this project's docs and source. No two share a passage."""

import difflib
import itertools
import random
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
WIDE = (
    "設定ファイルを読み直しました。変更は次の起動から有効になります。",
    "测试全部通过,但有两处警告需要在合并之前确认。",
    "로그를 살펴보니 연결이 끊어진 뒤에 다시 시도하지 않았습니다.",
    "この関数は空の一覧を受け取ると例外を投げるので、先に長さを調べます。",
    "缓存只在目录改变时失效,所以重复查询不会再读磁盘。",
    "브랜치를 정리했고 충돌은 남아 있지 않습니다.",
    "画面の幅が狭いとき、表の右端が折り返されていました。",
    "迁移脚本可以中途停止,下次启动时会从原处继续。",
    "시간대가 다른 서버에서도 같은 순서로 정렬됩니다.",
    "古い索引は検索が終わってから削除します。",
    "请先备份数据库,再运行下面的命令。",
    "메모리 사용량은 이전보다 절반으로 줄었습니다.",
    "権限が足りない場合は、理由を添えて止まります。",
    "超时的原因是子进程没有关闭管道。",
    "남은 작업은 문서와 예제를 고치는 것입니다.",
    "依存関係を一つ減らし、起動が少し速くなりました。",
    "这个改动不影响已有的配置文件。",
    "검토가 끝나면 태그를 붙여 배포하겠습니다.",
)
EMOJI = "✅🚀🔥🎉🐛📦🔍💡📝🔧"


def _blocks(pattern):
    """The paragraphs, lists and tables of these files, or their runs of code."""
    for path in sorted(ROOT.glob(pattern)):
        text = re.sub(r"(?ms)^ *```.*?^ *```", "", path.read_text("utf-8"))
        for block in text.split("\n\n"):
            if "://" not in block:
                yield "\n".join(block.strip("\n").splitlines()[:9])


def _fenced(language, code):
    return f"```{language}\n{code}\n```"


def _diff(old, new):
    before, added = old.splitlines(), new.splitlines()[:3]
    lines = difflib.unified_diff(before, before[:2] + added + before[4:], "a", "b", lineterm="")
    return _fenced("diff", "\n".join(lines))


def answer(number, of, length):
    """About `length` characters, from share `number` of `of` shares of the material."""

    def share(blocks):
        blocks = list(dict.fromkeys(blocks))
        random.Random(1).shuffle(blocks)
        return iter(blocks[number::of])

    def code(pattern):
        return (block for block in _blocks(pattern) if block.count("\n") >= 4)

    docs = list(_blocks("docs/*.md"))
    headings = share(block for block in docs if block.startswith("## "))
    prose = share(" ".join(block.split()) for block in docs if block[:1].isalpha())
    lists = share(block for block in docs if block.startswith(("- ", "1. ")))
    tables = share("\n".join(b.splitlines()[:5]) for b in docs if b.startswith("| "))
    python = share(code("termdeck/deck/*.py"))
    javascript = share(_fenced("javascript", block) for block in code("termdeck/**/*.js"))
    toml = share(_fenced("toml", block) for block in code("termdeck/**/*.toml"))
    shell = share(_fenced("bash", block) for block in code("tests/rig/with-agents"))
    wide = share(f"{emoji} {line}" for emoji, line in zip(itertools.cycle(EMOJI), WIDE))
    diffs = map(_diff, python, python)
    fenced = (_fenced("python", block) for block in python)
    kinds = (headings, prose, wide, fenced, lists, diffs, tables, javascript, prose, shell, toml)
    text = ""
    for block in itertools.chain.from_iterable(itertools.zip_longest(*kinds)):
        if len(text) >= length:
            break
        if block:
            text += block + "\n\n"
    return text
