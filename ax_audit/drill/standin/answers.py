"""What the stand-in says: a tool call until the conversation has its rounds, and then text or JSON."""

import json
from collections import Counter
from itertools import groupby

from ax_audit.drill.endpoint.likeness import likeness
from ax_audit.drill.endpoint.wire import Reply, Request
from ax_audit.drill.plan import DrillError, Model
from ax_audit.drill.standin import chat, gemini, messages, responses
from ax_audit.drill.standin.exchange import Answer, Question, Turn, estimated_tokens
from ax_audit.drill.standin.samples import Sampler

_APIS = {
    "/chat/completions": chat,
    "/responses": responses,
    "/messages": messages,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


class Refusal(Exception):
    """A request that a provider would refuse too, or that the stand-in cannot answer."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class StandIn:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._conversations: dict[str, list[Turn]] = {}

    def answer(self, request: Request) -> Reply:
        api = next((api for ending, api in _APIS.items() if request.path.endswith(ending)), None)
        if api is None or not request.calls_a_model:
            raise Refusal(f"it does not serve {request.method} {request.path}", 404)
        try:
            reply: Reply = api.write(self._decide(api.read(request.json), request), request)
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError):
            raise Refusal(f"the body sent to {request.path} does not fit that API") from None
        return reply

    def _decide(self, question: Question, request: Request) -> Answer:
        if question.follows and question.follows not in self._conversations:
            raise Refusal("previous_response_id names no reply of this drill")
        turns = [*self._conversations.get(question.follows or "", []), *question.turns]
        if Counter(call for turn in turns for call in turn.calls) - Counter(r for turn in turns for r in turn.results):
            raise Refusal("its conversation has a tool call with no result")
        rounds = sum(has_results for has_results, _ in groupby(bool(turn.results) for turn in turns))
        # Different requests get different text, so that the requests which quote it differ too.
        mark = likeness(request).shape[:6]
        if tool := self._tool(question, rounds):
            text = json.dumps(Sampler(question.tools[tool], rounds + 1, mark, flag=False).arguments())
        elif question.schema is not None:
            number = int(mark, 16) % 4 + 1
            text = json.dumps(Sampler(question.schema, number, mark, flag=number % 2 == 0).value())
        else:
            text = f"Stand-in reply {mark}."
        answer = Answer(text=text, tool=tool, input_tokens=estimated_tokens(len(request.body)))
        self._conversations[answer.id] = [*turns, Turn(calls=[answer.call_id] if tool else [])]
        return answer

    def _tool(self, question: Question, rounds: int) -> str | None:
        if not question.tools:
            return None
        allowed = [name for name in question.tools if self._model.any_tool or name in self._model.tools]
        if not allowed:
            raise DrillError(
                f"the command offers tools, and the stand-in may call none of them: {', '.join(question.tools)}. "
                "A tool really runs, with made-up arguments; allow one with --tool NAME, or all with --any-tool"
            )
        # Where every reply must be a call, the result comes through a tool too, which frameworks list last.
        if rounds >= self._model.turns:
            return allowed[-1] if question.must_call else None
        working = allowed[:-1] if question.must_call and len(allowed) > 1 else allowed
        return working[rounds % len(working)]
