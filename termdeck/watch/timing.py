"""Every timing rule of the watch, in seconds unless it counts something, each with its reason."""

# When to look

LOOK = 0.15
"""After output or a key. A program draws in several writes, and one look serves them all."""
LOOK_AFTER_REPORT = 0.02
"""A report is trusted, but the screen that goes with it comes in the next write."""
BUSY_LOOK = 0.75
"""While a program only goes on working. All watches share the beat, to wake the loop once."""
REPORTED_LOOK = 3 * BUSY_LOOK
"""The same, while its own report says so. It will report a request and the end of its turn too."""
RECENT_INPUT = 2.0
"""Output this soon after a key may be a reaction to it, so it does not wait for that beat."""
RETRY = 0.05
"""Until the next look, while a request is about to become readable."""
RECHECK = 0.1
"""Until the next look, while a short doubt lasts or an answer is on its way."""
SLOW_RECHECK = 0.2
"""The same, for a wait that may last seconds."""
START_RECHECK = 0.5
"""The same, while a program or a turn has yet to begin."""
POLL = 0.02
"""Between two tries of a condition on the screen, for which there is no event."""
AFTER_FAULT = 5.0
"""A look that has raised would raise again, and fill the log."""

# Which state to believe

DOUBT = 0.4
"""A redraw passes through screens that mean nothing, so weak evidence must last this long."""
LINGER = 3.0
"""An agent reports that it waits no more before it takes its dialog off the screen."""
FROZEN = 15.0
"""Beside a prompt, a sign of work that has not moved for this long may be only a quotation."""
START = 20.0
"""An agent that no rule recognises is `starting` for this long at most, and then `unknown`."""
START_DRAWN = 2.0
"""It has finished starting earlier if it has drawn something and then been quiet this long."""
FIRST_TURN = 5.0
"""How long a first prompt is given to begin its turn. A slash command may begin none."""
CONVERSATION_NAME = 5.0
"""How long a resumed agent's title is given to name its conversation, which may have no name."""
CONVERSATION_LOAD = 30.0
"""The same, while the placeholder of a blank conversation shows that it is still loading."""

# Enlarging a screen that is too small to read

DIALOG_AFTER_REPORT = 0.25
"""A report comes before its dialog, which may well fit the pane as it is."""
TYPING_PAUSE = 1.0
"""Resizing holds the pane still, so it waits for a pause in the typing."""
TYPING_PAUSE_FOR_DIALOG = 0.2
"""A shorter pause will do when a request is known to wait."""
BETWEEN_ENLARGINGS = 1.0
"""Each makes the agent draw everything twice, so one request gets them no more often."""
ENLARGE_TRIES = 3
ENLARGE_BACKOFF = 3.0
"""A slow agent may not have finished drawing, so it is tried again after this, times the tries."""
RESIZE = 3.0
"""How long a program is given to begin drawing at a new size."""
REDRAWN = 0.08
REDRAWN_AT_MOST = 0.4
"""It has finished once it is quiet for `REDRAWN`. A spinner never is, hence the limit."""

# Reading a request from the screen

CHANNEL = 1.5
"""A channel that has not brought the request by then probably does not know of it."""
BETTER_TEXT = 2.5
"""How long a better text is waited for: a dialog after its report, a log after its dialog."""
BETTER_TEXT_BRIEFLY = 0.6
"""The same, when the screen shows the request whole, or the program is unlikely to draw more."""
PROMPT_LINE = 0.1
"""A `[y/N]` that a program is still writing, or only printing past, asks nothing yet."""
DRAWING = 0.05
DRAWING_LOOKS = 3
"""A dialog that is missing so soon after output may be half drawn, but not for so many looks."""
PEEK = 1.5
"""A question is opened to be read only this long after a key, since the next key would answer."""
QUESTIONS_GONE = 1.5
"""Open questions leave the screen during a redraw, and just before the turn is reported over."""
COMPARE_FILES = 1.0
"""How often the files that a waiting request would write are checked for changes."""

# Channels

DIALOG_AFTER_HOOK = 2.0
"""How long after its hook has begun an agent may take to say that it waits."""
REPORT_BEFORE_ANSWER = 0.3
"""A policy may answer before the agent has said that it waits, so the answer waits for that."""
RECONNECT = 3.0
"""After a restart, how long a channel or a log is given to bring the last server's requests."""
RESTORE = 5.0
"""A hook or a command may reach a new server before its session has been restored."""

# Answering with keys

CONFIRM = 8.0
"""How long a busy agent is given to show that it has taken a key or an answer."""
REDRAW = 1.0
"""How long a dialog is given to be drawn: after a resize, a key, or in the midst of a redraw."""
KEY_STEP = 0.25
"""Between two steps of an answer, so that the agent reads them as two and can end after one."""
DIALOG_GONE = 0.1
"""A dialog has been taken once it stays away this long, which it does not in a redraw."""
USER_TYPING = 3.0
"""How long an answer waits for the user to stop typing, as their keys would mix with ours."""
REACTION = 5.0
"""How long a program that asked by a marker word is given to print anything after the answer."""

# Turns

UNSEEN_TURN = 3.0
"""An agent that is quiet this long after a prompt has had a turn too quick for any look."""
UNREPORTED_TURN = 20.0
"""The same for one that reports its turns, which is more likely slow to begin than done."""
SUBMISSION_WAITS = 4
"""After so many times that wait, the Enter is taken to have submitted nothing."""
INTERRUPT = 3.0
"""A turn that ends this soon after Esc or Ctrl+C is taken to have been interrupted by it."""
LOG_AFTER_INTERRUPT = (0.3, 0.7, 2.0)
"""Pauses between readings after such a key. Later, a subagent's last words may hide it there."""
LOG_AFTER_TURN = (0.15, 0.5, 2.0)
"""Pauses between readings of the reply, which may be logged after the turn is reported over."""
SUBAGENT_POLL = 0.4
"""Only the log tells when an unreported subagent has ended."""
CLOCK = 2.0
"""The system tells only roughly when a process began."""
FIND_LOG = 4.0
"""The conversation of an agent that was typed into a shell is found a moment after its turn."""

# Stalls

STALL_SAMPLE = 1.0
"""How often a working agent's screen is searched for new words, which is too costly per look."""
LONG_RETRY = 30.0
"""Retries that lose less time than this pass by themselves, and are not signalled."""
RETRY_ATTEMPT = 15.0
"""While it makes an attempt, an agent looks as if it worked. A longer pause ends the retrying."""

# Jobs, conversations and typed input

JOB_START = 1.5
JOB_RECHECK = 0.4
"""A job that prints nothing may not have the terminal yet, so after Enter it is looked for."""
CONVERSATION_RECHECK = 1.0
"""Finding the conversation reads files, so without a new clue it is done no more often."""
CONVERSATION_RECHECK_AT_WORK = 8.0
"""That pause doubles up to this during a turn, in which an agent keeps to its conversation."""
CONVERSATION_UNSURE = 3.0
"""How long after a change an agent's log and its screen may take to agree."""
CONVERSATION_DRAWN = 30.0
"""A slow agent draws the conversation that was picked this long after the key."""
NEW_LINE = 1.0
"""Keys that follow an Enter sooner than this belong to the same input, as in a paste."""
ECHO = 2.0
"""A marker word that was typed alone this recently is only the terminal's echo."""
MARKER_BURST = 60.0
"""The span in which markers are counted, so that a flood cannot crowd out all other signals."""
REVIVE = (0.2, 0.4, 1.0, 2.0, 4.0)
"""Pauses between SIGCONTs. A busy program may take seconds to act on Ctrl+Z, and miss one."""
ERROR_DRAWN = 2.0
"""An agent may report an error before it draws the cause, which the signal should name."""
