// How the extension asks about a tool call.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { setTimeout as sleep } from "node:timers/promises"

import { EDITING, placed } from "./rights.js"

const RETRY_MS = 2000
const SHOWN_LINES = 6
const SHOWN_CHARACTERS = 400

// Ask in the pane and in the inbox at once. The first answer counts.
export async function ask(hook, tool, input, always, ctx) {
  const answered = new AbortController()
  const signal = AbortSignal.any([answered.signal, ctx.signal].filter(Boolean))
  const given = EDITING.includes(tool) ? { ...input, path: placed(input.path, ctx.cwd) } : input
  const request = { id: randomUUID(), tool, input: given, cwd: ctx.cwd, always }
  try {
    const ways = [askInPane(request, signal, ctx), askInInbox(hook, request, signal)]
    return await Promise.race(ways)
  } finally {
    answered.abort()
  }
}

async function askInPane({ tool, input, always }, signal, ctx) {
  const options = { Yes: "approve", ...(always && { [`Yes, always: ${always}`]: "always" }) }
  const subject = tool === "bash" ? input.command : EDITING.includes(tool) ? input.path : null
  const title = `Allow ${tool}?\n${shortened(subject ?? JSON.stringify(input))}`
  const labels = [...Object.keys(options), "No"]
  const picked = await ctx.ui.select(title, labels, { signal, blockedKind: "permission" })
  // The user is at the pane, so the turn stops for them to say what to do instead.
  if (!options[picked] && !signal.aborted) ctx.abort()
  return { decision: options[picked] }
}

// The hook ends with no answer while no server runs. The request keeps its id for the next one.
async function askInInbox(hook, request, signal) {
  while (!signal.aborted) {
    const answer = hook && (await run(hook, { pi: request }, signal))
    if (answer?.decision) return answer
    await sleep(RETRY_MS, undefined, { signal }).catch(() => {})
  }
  return {}
}

// A control character could hide a part of what is asked.
function shortened(text) {
  const plain = text.replace(/[^\P{C}\n]/gu, (one) => `\\u{${one.codePointAt(0).toString(16)}}`)
  const shown = plain.split("\n", SHOWN_LINES).join("\n").slice(0, SHOWN_CHARACTERS)
  const hidden = plain.length - shown.length
  return hidden ? `${shown}\n… and ${hidden} more characters` : shown
}

// The JSON that a program prints for `payload`, or nothing if it fails.
export function run([program, ...words], payload, signal) {
  return new Promise((resolve) => {
    const child = spawn(program, words, { signal, stdio: ["pipe", "pipe", "ignore"] })
    let output = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
    child.on("error", () => resolve())
    child.on("close", (status) => {
      try {
        resolve(status === 0 ? JSON.parse(output) : undefined)
      } catch {
        resolve()
      }
    })
  })
}
