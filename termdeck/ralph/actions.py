"""Carry out one call, within the guardrails."""

import re
from dataclasses import replace
from pathlib import Path

from termdeck.agents.request import Request
from termdeck.core.conversation import ToolStatus
from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import secret_values
from termdeck.core.signal import SignalKind
from termdeck.core.text import one_line
from termdeck.ralph.allowances import Allowance, Allowances
from termdeck.ralph.checkpointer import Checkpointer
from termdeck.ralph.guardrails.commands import is_granted, judge_command
from termdeck.ralph.guardrails.named_files import mentioned, written
from termdeck.ralph.messages import ToolResult
from termdeck.ralph.outcomes import GuardrailViolation, SecretStopped, ToolFailure
from termdeck.ralph.tools import files
from termdeck.ralph.tools.codebase import search_codebase
from termdeck.ralph.tools.shell import run_shell
from termdeck.ralph.tools.specs import CheckedCall
from termdeck.ralph.user import Consent
from termdeck.ralph.workplace import Workplace

_NOBODY = "Nobody is there to answer. Decide for yourself, or declare_failed."
_UNATTENDED = "It needs a yes, and there is no terminal to ask at (--no-confirm would give it)."
_BY_POLICY = "The user's policy does not allow it."
_READ_ONLY = "This is a read-only conversation: nothing may be changed or run."


class _Denied(Exception):
    pass


def _start_of(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(errors="replace") as file:
        return file.read(1 << 20)


class Actions:
    def __init__(self, place: Workplace, checkpointer: Checkpointer, allowed: Allowances) -> None:
        self._allowed = allowed
        self._place, self._bounds, self._checkpointer = place, place.bounds, checkpointer
        self._own: set[Path] = set()
        """The files that ralph has created in the `--add-dir` folders."""

    def perform(self, call: CheckedCall) -> ToolResult:
        """Carry out one call, or raise GuardrailViolation. Reads may come from several threads."""
        try:
            result = self._perform(call)
        except GuardrailViolation as violation:
            if not self._place.options.worker:
                raise
            # Nothing was done, and a worker that is told why can still finish its step.
            result = ToolResult(call.id, f"Denied. Guardrail: {violation}.", ToolStatus.DENIED)
            result = replace(result, withheld=isinstance(violation, SecretStopped))
        except _Denied as denial:
            result = ToolResult(call.id, f"Denied. {denial}".strip(), ToolStatus.DENIED)
        except (ToolFailure, TermdeckError) as failure:
            result = ToolResult(call.id, str(failure), ToolStatus.FAILED)
        except OSError as error:
            result = ToolResult(call.id, f"{error.strerror or error}.", ToolStatus.FAILED)
        redacted = self._place.secrets.redacted
        return replace(result, text=redacted(result.text), diff=redacted(result.diff))

    def _perform(self, call: CheckedCall) -> ToolResult:
        if self._place.policy_forbids(call):
            raise _Denied(_BY_POLICY)
        match call.spec.effect:
            case "changes":
                return self._change(call)
            case "runs":
                return self._run(call)
            case "asks":
                user = self._place.user
                with self._checkpointer.waiting():
                    text = user.answer(call.subject) or "No answer was given." if user else _NOBODY
                return ToolResult(call.id, text)
        return ToolResult(call.id, self._read(call))

    def _read(self, call: CheckedCall) -> str:
        if call.spec.name == "search_web":
            return self._search_web(call.subject)
        path = self._bounds.inside(call.arguments.get("path", "."))
        if call.spec.name == "read_file":
            return files.read_file(path, call.arguments.get("from_line", "1"))
        if call.spec.name == "list_dir":
            return files.list_dir(path)
        return search_codebase(self._bounds.root, call.subject, path)

    def _search_web(self, query: str) -> str:
        place, dotenv = self._place, self._bounds.root / ".env"
        text = decode(dotenv.read_bytes(), ".env") if dotenv.is_file() else ""
        own = secret_values(dict(re.findall(r"""(\w+) *= *["']?([^\s"']+)""", text)))
        if kind := replace(place.secrets, others=place.secrets.others | own).added("", query):
            raise SecretStopped(f"the search holds {kind}, and was not sent")
        assert place.web
        return "Dry run: no search was made." if place.options.dry_run else place.web(query)

    def _change(self, call: CheckedCall) -> ToolResult:
        place, tool, given = self._place, call.spec.name, call.arguments
        path = self._bounds.writable(call.subject, follow=tool != "delete_file")
        if tool == "write_file":
            change = files.writing(path, given["content"])
            verb = "Create" if change.before is None else "Overwrite"
        elif tool == "edit_file":
            change, verb = files.editing(path, given["old"], given["new"]), "Edit"
        else:
            change, verb = files.deleting(path), "Delete"
        name = self._bounds.name(path)
        if kind := place.secrets.added_to_file(*change.texts, name):
            raise SecretStopped(
                f"the text for `{one_line(name)}` holds {kind}, and was not written"
            )
        diff, action = change.diff(name), f"{verb.lower()} {name}"
        if place.options.dry_run:
            return ToolResult(
                call.id, f"Dry run: it would {action}. Go on as if it had.", diff=diff
            )
        consent = Consent(True)
        # A reviewer is read-only, and must still write its report.
        own = not path.is_relative_to(self._bounds.root) and (verb == "Create" or path in self._own)
        if not own or place.options.permission == "ask":
            request = Request(SignalKind.APPROVAL, name, tool=tool, paths=(str(path),), diff=diff)
            request.detail = f"{verb} this file"
            consent = self._consent(f"{verb} {name}?", request, self._asks_before(verb))
        destructive = verb in ("Overwrite", "Delete")
        self._checkpointer.before(action, [path], destructive, consent.checkpoint_first)
        change.apply()
        if own:
            self._own.add(path)
        done = {"Create": "Created", "Overwrite": "Overwrote", "Edit": "Edited"}.get(
            verb, "Deleted"
        )
        return ToolResult(call.id, f"{done} {name}.", diff=diff)

    def _asks_before(self, verb: str) -> bool:
        permission = self._place.options.permission
        overwrites = self._place.settings.defaults.confirm_overwrites and permission != "edits"
        deletes = verb == "Delete" and not self._place.rights
        return permission == "ask" or deletes or (verb == "Overwrite" and overwrites)

    def _run(self, call: CheckedCall) -> ToolResult:
        place, command = self._place, call.subject
        rules = place.settings.guardrails
        cwd = self._bounds.inside(call.arguments.get("cwd", "."))
        if "\0" in command or not command.strip():
            raise ToolFailure("The command is empty, or holds a NUL character.")
        if kind := place.secrets.added("", command):
            raise SecretStopped(f"the command holds {kind}, and was not run")
        by_run = place.run_allows(command, cwd)
        judgement = judge_command(command, rules.blocked_commands, place.whitelist, by_run)
        where = "" if cwd == self._bounds.root else f" in {self._bounds.name(cwd)}"
        at_risk = written(judgement.commands, cwd, self._bounds)
        for path in at_risk:
            # A command may name a password that the file has already, to take it out.
            name = self._bounds.name(path)
            suspect = place.secrets.added_to_file("", command, name)
            if suspect and (kind := place.secrets.added_to_file(_start_of(path), command, name)):
                raise SecretStopped(f"the command writes {kind} to a file, and was not run")
        if judgement.blocked:
            self._unblock(command, judgement.blocked, where)
        if place.options.dry_run:
            return ToolResult(call.id, "Dry run: it would be run. Go on as if it had succeeded.")
        consent = Consent(True)
        if not (judgement.blocked or by_run or is_granted(command, place.options.allow)):
            warning = " It reaches the network." if judgement.network else ""
            question = f"Run this{where}?{warning}"
            request = Request(SignalKind.APPROVAL, command, tool=call.spec.name, command=command)
            usual = judgement.whitelisted and not judgement.network
            asks = not usual or place.options.permission == "ask"
            asks = asks and not self._allowed.cover(command, str(cwd))
            offered = Allowance.offered_for(command, str(cwd))
            request = replace(request, detail=question, always=str(offered))
            if (consent := self._consent(question, request, asks)).always:
                self._allowed.add(offered)
        if not judgement.whitelisted:
            at_risk += mentioned(judgement.commands, cwd, self._bounds)
        self._checkpointer.before(
            command, at_risk, not judgement.whitelisted, consent.checkpoint_first
        )
        ran = run_shell(command, cwd, place.command_env, rules.command_seconds)
        late = f"It was stopped at the limit of {rules.command_seconds:g} seconds."
        head = late if ran.exit_code is None else f"Exit status {ran.exit_code}."
        status = ToolStatus.OK if ran.exit_code == 0 else ToolStatus.FAILED
        return ToolResult(call.id, f"{head}\n{ran.output}".rstrip(), status)

    def _unblock(self, command: str, reason: str, where: str) -> None:
        user, options = self._place.present_user, self._place.options
        question = f"This command is blocked: {reason}. Run it{where} all the same?"
        pointless = options.dry_run or options.permission == "read-only"
        if user and not pointless:
            with self._checkpointer.waiting():
                if user.confirm(question, command):
                    return
        raise GuardrailViolation(f"`{one_line(command)}` is blocked, and was not run: {reason}")

    def _consent(self, question: str, request: Request, asks: bool) -> Consent:
        user, permission = self._place.user, self._place.options.permission
        if permission == "read-only":
            raise _Denied(_READ_ONLY)
        if permission == "full" or not asks:
            return Consent(True)
        consent = Consent(False, reason=_UNATTENDED)
        if user:
            with self._checkpointer.waiting():
                consent = user.approve(question, request)
            self._place.output.previewed()
        if not consent.given:
            raise _Denied(consent.reason or "The user said no.")
        return consent
