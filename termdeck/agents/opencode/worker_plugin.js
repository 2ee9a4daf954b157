// Loaded into a headless OpenCode that works on a plan.
import { execFileSync } from "node:child_process"
import { resolve } from "node:path"

const EDITING = ["edit", "write", "apply_patch"]
const PATCHED = /(?<=^\*\*\* (?:\w+ File|Move to):).+/gm

function described(tool, args, directory) {
  if (tool === "bash") return { command: args.command, cwd: args.workdir ?? directory }
  const patched = (args.patchText?.match(PATCHED) ?? []).map((path) => path.trim())
  const named = [args.filePath, args.path, ...patched].filter((path) => typeof path === "string")
  const paths = named.map((path) => resolve(directory, path))
  return { tool, paths, edits: EDITING.includes(tool) }
}

export const TermdeckWorker = async ({ directory }, { guard, hasPolicy }) => ({
  // Commands are opened up only here, so that they stay shut if this file is not loaded.
  config: async (config) => {
    if (!guard) return
    const own = Object.entries(config.permission.bash)
    const denied = own.filter(([pattern, action]) => pattern !== "*" && action === "deny")
    config.permission.bash = { "*": "allow", ...Object.fromEntries(denied) }
  },

  "tool.execute.before": async ({ tool }, { args }) => {
    if (!guard || (tool !== "bash" && !hasPolicy)) return
    const input = JSON.stringify(described(tool, args, directory))
    const { refusal } = JSON.parse(execFileSync(guard[0], guard.slice(1), { input }))
    if (refusal) throw new Error(refusal)
  },

  // OpenCode retries without end, or sleeps until a limit resets, and prints nothing of it.
  event: async ({ event }) => {
    const status = event.type === "session.status" && event.properties.status
    if (status?.type === "retry") process.stdout.write(JSON.stringify(status) + "\n")
  },
})
