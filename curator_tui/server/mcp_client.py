"""What an MCP client can do, over either transport: choose a task, and play it."""

from dataclasses import dataclass

from curator_tui.core.actions import command_set
from curator_tui.core.chat import encodable, observation_text, opening_text
from curator_tui.core.moves import as_move
from curator_tui.core.recording import Player
from curator_tui.server.protocol import (
    Json,
    ProtocolError,
    ResetRequest,
    reset_request,
)
from curator_tui.server.sessions import SessionPool, Slot

INSTRUCTIONS = (
    "Each task is a broken data pipeline. Call start_task and read the objective, repair the code"
    " with these tools alone, and then call submit. Every call after start_task is one step."
)
_LIST_TASKS = {
    "name": "list_tasks",
    "description": "List the tasks that start_task takes.",
    "inputSchema": {"type": "object", "properties": {}},
}
_START_TASK = {
    "name": "start_task",
    "description": "Start an episode, and show its objective and its files.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "task_id": {"type": "string", "description": "An id from list_tasks."},
            "seed": {"type": "integer", "description": "Which instance of it. The default is 0."},
        },
    },
}


def command_tools(pool: SessionPool) -> list[Json]:
    return [
        {"name": action.name, "description": action.description, "inputSchema": action.parameters}
        for action in command_set(pool.settings.commands).actions.values()
    ]


def client_tools(pool: SessionPool) -> list[Json]:
    return [_LIST_TASKS, _START_TASK, *command_tools(pool)]


@dataclass
class McpClient:
    """One client's episodes. Use it only on the event loop."""

    pool: SessionPool
    name: object
    """What the client calls itself."""
    assigned: ResetRequest | None = None
    """The only instance that it may play, and only once."""
    slot: Slot | None = None
    has_chosen: bool = False

    async def call(self, name: object, arguments: Json) -> Json:
        """A tool's result. What went wrong is in its text, where a model can read it."""
        try:
            if name == "list_tasks":
                return _text(self._list_tasks())
            if name == "start_task":
                return _text(await self._start_task(arguments))
            return await self._play({**arguments, "command": name})
        except ProtocolError as error:
            return _text(str(error), is_error=True)

    def take_slot(self) -> Slot:
        """Taken only when there is something to play, and again if the pool let it go."""
        if self.slot is None or self.slot not in self.pool:
            self.slot = self.pool.take()
            self.slot.player = Player(name=f"mcp:{self.name or 'client'!s:.80}", actor="model")
        return self.slot

    def close(self) -> None:
        if self.slot:
            self.pool.release(self.slot)

    def _list_tasks(self) -> str:
        catalog = self.pool.catalog
        tasks = [catalog.by_id(self.assigned.task_id)] if self.assigned else catalog.tasks
        infos = (task.info for task in tasks if not task.info.missing_packages)
        return "\n".join(f"{info.id} ({info.difficulty}): {info.title}" for info in infos)

    async def _start_task(self, arguments: Json) -> str:
        wanted = reset_request({key: arguments.get(key) for key in ("task_id", "seed")})
        if assigned := self.assigned:
            given = (key for key in ("task_id", "seed") if arguments.get(key) is not None)
            is_another = any(getattr(wanted, key) != getattr(assigned, key) for key in given)
            if is_another or (self.slot and self.slot.done):
                instance = f"{assigned.task_id} at seed {assigned.seed}"
                raise ProtocolError("SESSION_ERROR", f"You have one attempt, at {instance}.")
        slot = self.take_slot()
        await slot.reset(assigned or wanted, again=not assigned)
        assert slot.session
        self.has_chosen = True
        steps_left = {"steps_left": slot.session.observation.steps_left}
        return opening_text(slot.session.recording.start.observation.model_copy(update=steps_left))

    async def _play(self, action: Json) -> Json:
        opening = await self._start_task({}) if self.assigned and not self.has_chosen else None
        if not (self.has_chosen and self.slot):
            raise ProtocolError("SESSION_ERROR", "No episode has started; call start_task first.")
        if self.slot.done or self.slot not in self.pool:
            advice = "" if self.assigned else " Call start_task to begin another."
            raise ProtocolError("SESSION_ERROR", f"The episode is over.{advice}")
        step, _ = await self.slot.play(as_move(action))
        text = "\n\n".join(filter(None, [opening, observation_text(step.observation)]))
        return _text(text, is_error=step.observation.last_command_status == "Error")


def _text(text: str, is_error: bool = False) -> Json:
    return {"content": [{"type": "text", "text": encodable(text)}], "isError": is_error}
