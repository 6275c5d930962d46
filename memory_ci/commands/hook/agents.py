"""How each agent speaks to its hooks."""

Answer = dict[str, object]


class Agent:
    def __init__(
        self,
        name: str,
        title: str,
        *,
        settings: str,
        events: tuple[str, str, str],
        tools: str,
        still_to_do: str,
    ) -> None:
        self.name, self.title, self.settings, self.tools = name, title, settings, tools
        self.turn_start, self.before_tool, self.turn_end = events
        self.still_to_do = still_to_do

    def can_ask(self) -> bool:
        """Claude Code holds a write back if nobody answers, and Codex has no way to ask."""
        if self.name != "gemini":
            return self.name == "claude"
        from . import terminal

        return not terminal.is_unattended()

    def stop_tool(self, reason: str, *, ask: bool = False) -> Answer:
        """There is no answer that allows a tool: that could skip the person's own prompt."""
        if self.before_tool != "PreToolUse":
            # Gemini CLI shows the person only the `systemMessage`.
            question = {"decision": "ask", "systemMessage": reason} if ask else {}
            return {"decision": "deny", "reason": reason, **question}
        return {
            "hookSpecificOutput": {
                "hookEventName": self.before_tool,
                "permissionDecision": "ask" if ask else "deny",
                "permissionDecisionReason": reason,
            }
        }

    def add_to_prompt(self, text: str) -> Answer:
        return {"hookSpecificOutput": {"hookEventName": self.turn_start, "additionalContext": text}}


def notice(text: str) -> Answer:
    """Shown to the person. It stops nothing."""
    return {"systemMessage": f"memory-ci: {text}"}


_EVENTS = ("UserPromptSubmit", "PreToolUse", "Stop")

AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            "claude",
            "Claude Code",
            settings=".claude/settings.json",
            events=_EVENTS,
            tools="Write|Edit|MultiEdit",
            still_to_do="Start a new session of Claude Code; /hooks lists what it has loaded.",
        ),
        Agent(
            "codex",
            "Codex",
            settings=".codex/hooks.json",
            events=_EVENTS,
            tools="apply_patch",
            still_to_do="Trust the three hooks in Codex's /hooks. Until then it skips them unsaid.",
        ),
        Agent(
            "gemini",
            "Gemini CLI",
            settings=".gemini/settings.json",
            events=("BeforeAgent", "BeforeTool", "AfterAgent"),
            tools="write_file|replace",
            still_to_do="Start Gemini CLI again, and trust this folder, or it runs no hook of it.",
        ),
    )
}
# Where Claude Code saves the person's "always allow". It can hold hooks too.
LOCAL_SETTINGS = ".claude/settings.local.json"
SETTINGS = (LOCAL_SETTINGS, *(agent.settings for agent in AGENTS.values()))
