"""Where each transcript comes from: a session's conversation, its output, or neither."""

from collections.abc import Mapping, Sequence

from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.agents.profile import SHELL, Profile
from termdeck.config.sections.transcripts import TranscriptSettings
from termdeck.core.conversation import Conversation
from termdeck.core.dataclass import dataclass
from termdeck.core.session import SessionRecord
from termdeck.transcripts.sources import AgentLog, Home, Scope, SessionOutput, Source, log_env


@dataclass(frozen=True)
class Origins:
    records: Sequence[SessionRecord]
    profiles: Mapping[str, Profile]
    settings: TranscriptSettings
    env: Mapping[str, str]
    """The caller's."""
    running: Mapping[str, str]
    """By session, the agent that is in it now: a shell has one that was typed into it."""

    def source(self, record: SessionRecord) -> Source | None:
        """None for an agent that has named no conversation yet, and for termdeck's programs."""
        agent = self._agent(record)
        format = self._log_format(agent)
        if not format:
            caps = self.settings.output_megabytes << 20, self.settings.total_megabytes << 20
            output = SessionOutput(record.id, record.name, record.agent, record.cwd, *caps)
            return None if record.worker or record.is_helper else output
        if not record.conversation:
            return None
        return AgentLog(format, record.conversation, agent, self._home(record))

    def ids(self, record: SessionRecord) -> list[str]:
        """What a session's transcript may be stored as, the likeliest first."""
        source = self.source(record)
        own = record.conversation if self._agent(record) != SHELL else None
        return list(dict.fromkeys(filter(None, (own, source.conversation if source else None))))

    def has_agent(self, record: SessionRecord) -> bool:
        """Whether one is running in it now."""
        return not record.ended_at and self._agent(record) != SHELL

    def holders(self, conversation: str) -> list[SessionRecord]:
        """The sessions whose transcript it is: running ones, open ones, then the newest."""
        found = [one for one in self.records if conversation in (one.conversation, one.id)]
        found = [one for one in found if conversation in self.ids(one)]
        return sorted(found, key=lambda one: (bool(one.ended_at), one.closed, -one.created_at))

    def scope(self, running_output: bool = True) -> Scope:
        sources = (
            source
            for record in self.records
            if (source := self.source(record))
            and (running_output or record.ended_at or isinstance(source, AgentLog))
        )
        # A shell does not remember which agent held its last conversation, so each is asked.
        typed_into_shells = (
            AgentLog(format, record.conversation, env=self._home(record))
            for record in self.records
            if record.conversation and self._agent(record) == SHELL
            for format in LOG_FORMATS
        )
        return Scope((*typed_into_shells, *sources), self._homes() if self.settings.outside else ())

    def find_source(self, conversation: Conversation) -> Source | None:
        """None when its log is gone. This one blocks."""
        if conversation.plain:
            return next(map(self.source, self.holders(conversation.id)), None)
        if format := self._log_format(conversation.agent):
            for home in filter(None, (conversation.home, *self._homes())):
                if LOG_FORMATS[format].locate(conversation.id, dict(home)):
                    return AgentLog(format, conversation.id, conversation.agent, home)
        return None

    def _agent(self, record: SessionRecord) -> str:
        return self.running.get(record.id, record.agent)

    def _home(self, record: SessionRecord) -> Home:
        return log_env(record.log_home)

    def _homes(self) -> tuple[Home, ...]:
        seen = (home for record in self.records for home in record.log_homes)
        envs = (self.env, *(record.env for record in self.records), *seen)
        return tuple(dict.fromkeys(map(log_env, envs)))

    def _log_format(self, agent: str) -> str:
        profile = self.profiles.get(agent)
        format = profile.log_format if profile else agent
        return format if format in LOG_FORMATS else ""
