"""All that runs in the server, in the order in which it starts.

A part is a class that takes the `Deck`, and is found again by `deck.part(Class)`. As it starts, it
may look up only earlier parts. Listeners hear each event in this order, and the parts stop in the
reverse one. All of these are imported at each start, so a part imports what is heavy on first use.
"""

from termdeck.admin.upkeep.daily import Daily
from termdeck.commands.api import Api
from termdeck.deck.checkouts import Checkouts
from termdeck.deck.command_lines import CommandLines
from termdeck.deck.containers.removals import Removals
from termdeck.deck.environment import Environments
from termdeck.deck.gauges import Gauges
from termdeck.deck.labels import Labels
from termdeck.deck.listening import ListeningPorts
from termdeck.deck.onlookers import Onlookers
from termdeck.deck.output import Output
from termdeck.deck.popup_agents import PopupAgents
from termdeck.deck.popups import Popups
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.programs import Programs
from termdeck.deck.projects import Projects
from termdeck.deck.restore.folders import ShellFolders
from termdeck.deck.restore.lineage import UsedConversations
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.deck.restore.quitting import Quitting
from termdeck.deck.resume import ResumesUnderWay
from termdeck.deck.sizing import Sizing
from termdeck.deck.snapshots import Snapshots
from termdeck.deck.summaries import Summaries
from termdeck.deck.tab_names import TabNames
from termdeck.deck.worktrees import Setups
from termdeck.handoff.fallbacks import Fallbacks
from termdeck.handoff.handoffs import Handoffs
from termdeck.inbox.notifications import Notifications
from termdeck.inbox.policy.enforcer import PolicyEnforcer
from termdeck.inbox.signals import Signals
from termdeck.layouts.memory import LayoutMemory
from termdeck.layouts.worktrees import WorktreeLayouts
from termdeck.machines.machines import Machines
from termdeck.machines.notice_sharing import NoticeSharing
from termdeck.plans.comparison.candidates import Comparisons
from termdeck.plans.drafting.drafts import PlanDrafts
from termdeck.plans.driver.drivers import Drivers
from termdeck.plans.runs import Runs
from termdeck.prompts.box_drafts import BoxDrafts
from termdeck.prompts.cut_off import CutOffTurns
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.holds import QueueHolds
from termdeck.prompts.limit_waits import LimitWaits
from termdeck.prompts.outbox import Outbox
from termdeck.prompts.queue import PromptQueue
from termdeck.prompts.replies import Replies
from termdeck.prompts.retyping import Retyping
from termdeck.prompts.reviews import Reviews
from termdeck.prompts.sender import PromptSender
from termdeck.server.http.run_records import RecordedRuns
from termdeck.server.http.start_lock import SessionStartLock
from termdeck.server.http.switch import Switch
from termdeck.server.scrubbing import Scrubbing
from termdeck.sleep.timer import SleepTimer
from termdeck.sleep.waking import Waking
from termdeck.turns.checkpoints.listings import Listings
from termdeck.turns.checkpoints.service import TurnCheckpoints
from termdeck.turns.event_hooks import EventHooks
from termdeck.turns.event_log import EventLog
from termdeck.turns.meter.bookkeeper import Bookkeeper
from termdeck.turns.meter.reader import MeterReader
from termdeck.turns.meter.totals import Today
from termdeck.turns.progress import Progress
from termdeck.turns.transcripts.forgetting import ConversationHistory
from termdeck.turns.transcripts.library import Library
from termdeck.turns.transcripts.schedule import Schedule
from termdeck.turns.usage import UsageMeter
from termdeck.ui.appearance import Appearance
from termdeck.ui.copied_paths import CopiedPaths
from termdeck.ui.desktop import LastNotice
from termdeck.ui.focus_reports import FocusReports
from termdeck.ui.kept_text import KeptText
from termdeck.ui.status_commands import StatusCommands
from termdeck.ui.visits.guests import Guests
from termdeck.watch.suspension import Suspensions
from termdeck.watch.synchronized import SynchronizedInput
from termdeck.watch.typed_agents import TypedAgents
from termdeck.watch.watches import Watches

PARTS = (
    # First, so that a cause is logged before what the other parts make of it.
    EventLog,
    # The kernel.
    Snapshots,
    Output,
    Quitting,
    Popups,
    Programs,
    Environments,
    CommandLines,
    LoginEnvironment,
    Removals,
    Projects,
    TabNames,
    PopupAgents,
    Sizing,
    Onlookers,
    Setups,
    PortBlocks,
    ListeningPorts,
    ShellFolders,
    UsedConversations,
    ResumesUnderWay,
    Summaries,
    Gauges,
    Labels,
    Checkouts,
    # What clients share.
    Appearance,
    CopiedPaths,
    FocusReports,
    KeptText,
    LastNotice,
    StatusCommands,
    # Checkpoints come before prompts, so that a turn's is under way before the next turn is typed.
    TurnCheckpoints,
    Listings,
    # The HTTP API.
    Api,
    Switch,
    SessionStartLock,
    RecordedRuns,
    # The inbox. A rule may answer a request before the user is told of it.
    Signals,
    PolicyEnforcer,
    Notifications,
    EventHooks,
    # Prompts.
    ComposerDrafts,
    Outbox,
    PromptQueue,
    BoxDrafts,
    Replies,
    PromptSender,
    QueueHolds,
    Retyping,
    CutOffTurns,
    LimitWaits,
    Reviews,
    # Saved layouts.
    LayoutMemory,
    WorktreeLayouts,
    # What is recorded.
    Library,
    Schedule,
    ConversationHistory,
    Today,
    Bookkeeper,
    MeterReader,
    UsageMeter,
    Progress,
    Handoffs,
    Fallbacks,
    Daily,
    Scrubbing,
    # Watching. It raises most of the events that the parts above listen to.
    TypedAgents,
    Watches,
    Suspensions,
    SynchronizedInput,
    # Sleep.
    Waking,
    SleepTimer,
    # Other machines.
    NoticeSharing,
    Machines,
    Guests,
    # Plans are last, so that their drivers stop first.
    Comparisons,
    Runs,
    PlanDrafts,
    Drivers,
)
