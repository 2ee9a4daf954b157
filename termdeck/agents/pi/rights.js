// What a permission mode, or a plan, lets pi do without asking.
import { existsSync, lstatSync, realpathSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { basename, dirname, join, relative, resolve, sep } from "node:path"
import { fileURLToPath } from "node:url"

export const MODES = ["ask", "edits", "read-only", "full"]
export const EDITING = ["edit", "write"]

const READING = ["read", "grep", "find", "ls"]
// These only reach other tools, and each such call is judged by itself.
const PASSING = ["codemode", "tool_search"]
// What lies in these folders is run later, by git or by pi.
const RUN_LATER = [".git", ".pi", ".agents"]
// If a file is missing, pi tries other spellings of these characters.
const RESPELLED = /[^ -~]|['%]| [AP]M\./i

// The path that pi makes of a tool's argument.
export function placed(path, cwd) {
  if (path.startsWith("file://")) return fileURLToPath(path)
  return resolve(cwd, path.replace(/^~(?=\/|$)/, homedir))
}

// Why this call needs the user's word, or nothing. A worker's commands are left to its guard.
export function objection({ mode, worker, skills }, tool, input, cwd) {
  if (mode === "full" || PASSING.includes(tool.name)) return ""
  if (READING.includes(tool.name)) {
    return !worker || mayRead(worker, skills, input.path ?? ".", cwd) ? "" : outside(input.path)
  }
  if (tool.annotations?.readOnlyHint && !tool.name.startsWith("mcp__")) return ""
  if (mode === "read-only") return "nothing may be changed, and no command run"
  if (mode === "ask" || !EDITING.includes(tool.name)) return `\`${tool.name}\` needs approval`
  return editObjection(worker ? foldersOf(worker, cwd) : [cwd], tool.name, input.path, cwd)
}

function editObjection(folders, tool, path, cwd) {
  const file = realFile(tool, path, cwd)
  const inner = file && folders.map((folder) => below(folder, file)).find(Boolean)
  if (!inner) return outside(path)
  const home = process.env.PI_CODING_AGENT_DIR
  const runs = inner.some((name) => RUN_LATER.includes(name.toLowerCase()))
  return runs || (home && below(placed(home, cwd), file)) ? `\`${path}\` belongs to git or pi` : ""
}

function mayRead(worker, skills, path, cwd) {
  const file = realFile("read", path, cwd)
  if (!file) return false
  // pi keeps the whole of a long output in a temporary file.
  if (/^pi-[\w-]+\.log$/.test(below(tmpdir(), file)?.join(sep))) return true
  return [...foldersOf(worker, cwd), ...skills].some((folder) => below(folder, file))
}

function foldersOf(worker, cwd) {
  return [worker.workspace || cwd, worker.folder]
}

function outside(path) {
  return `\`${path}\` is outside the workspace`
}

// The names that lead from `folder` down to `file`, if it lies there.
function below(folder, file) {
  const names = relative(real(resolve(folder)) ?? folder, file).split(sep)
  return names[0] === ".." ? undefined : names
}

// Only a write takes a missing file's name as it is, so for any other tool that may be unknown.
function realFile(tool, path, cwd) {
  const file = placed(path, cwd)
  return tool === "write" || existsSync(file) || !RESPELLED.test(path) ? real(file) : undefined
}

// With its links followed. Nothing for a link to a missing file, which a write would create.
function real(path) {
  if (existsSync(path)) return realpathSync(path)
  try {
    lstatSync(path)
    return undefined
  } catch {
    const folder = real(dirname(path))
    return folder && join(folder, basename(path))
  }
}
