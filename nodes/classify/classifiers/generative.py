"""The paper's classifier: the chat model labels the turn, and for a service writes JSON."""

import json
from dataclasses import dataclass
from threading import Event
from typing import Any, get_args

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel, ValidationError

from mindgate.decision import CLARIFY, CONVERSATION_ROUTE, CONVERSE, Action, Choice
from mindgate.errors import ConfigError
from mindgate.inference.chat import ChatModel, Generation
from mindgate.nodes.classify.classifiers.base import Scoring
from mindgate.service_catalog.catalog import Catalog, Route

INVALID = "generative (invalid output)"

_LABEL_PROMPT = """\
Label the user's message. Reply with one label in quotes.
"route": asks a service to make something or to help with work. The services: {services}.
"memory_write": states or corrects a fact worth keeping.
"memory_read": asks for a fact that was told earlier.
"converse": greets, chats, or asks an opinion or a general question.
"clarify": wants something, but doesn't say what."""
_LABEL_EXAMPLES = {
    "The harbour level belongs to Ines.": "memory_write",
    "Good evening! How was your day?": "converse",
    "Who is working on the harbour level?": "memory_read",
    "Can you do the thing?": "clarify",
    "Remember that our boss is called Thornback.": "memory_write",
    "What did we name the boss?": "memory_read",
}
_ROUTE_PROMPT = """\
Choose the one route that should handle the user's message.

{routes}

Reply in JSON: "route" is the route's name, "intent" is the request in a few words, "confidence" \
is from 0 to 1, and "rationale" is one short sentence."""
_EXAMPLES_SHOWN = 2
_MESSAGE_CHARACTERS = 1500


class _Routing(BaseModel):
    route: str
    intent: str
    confidence: float
    rationale: str


@dataclass(frozen=True)
class GenerativeClassifier:
    catalog: Catalog
    model: ChatModel
    temperature: float
    always_routes: bool
    """Name the best route whatever the label, as `route_only` promises."""

    def read(self, text: str, cancel: Event | None = None) -> Scoring:
        message, cancel = HumanMessage(text[:_MESSAGE_CHARACTERS]), cancel or Event()
        label = self._label(message, cancel)
        if label is None:
            return _invalid("label")
        labelled = f"{self.model.name} labelled the message {label}."
        if not self.catalog.services or not (label == "route" or self.always_routes):
            choice = CONVERSE if label == "route" else Choice(label)
            return Scoring({choice: 1.0}, "generative", lambda _: labelled)
        routing = self._route(message, cancel)
        if routing is None:
            return _invalid("JSON")
        routed = CONVERSE if routing.route == CONVERSATION_ROUTE else Choice("route", routing.route)
        confidence = routing.confidence / 100 if routing.confidence > 1 else routing.confidence
        if label == "route":
            scores, ground = {routed: min(max(confidence, 0.0), 1.0)}, routing.rationale
        else:
            scores, ground = {routed: 0.0, Choice(label): 1.0}, labelled
        return Scoring(
            scores, "generative", lambda _: ground, intent=routing.intent, best_route=routing.route
        )

    def _label(self, message: HumanMessage, cancel: Event) -> Action | None:
        services = self.catalog.services
        named = ", ".join(route.spoken_name for route in services) or "none"
        shown = _LABEL_EXAMPLES | {r.examples[0]: "route" for r in services[:6:2] if r.examples}
        messages: list[BaseMessage] = [SystemMessage(_LABEL_PROMPT.format(services=named))]
        for example in sorted(shown):
            messages += [HumanMessage(example), AIMessage(json.dumps(shown[example]))]
        labels: tuple[Action, ...] = get_args(Action)
        answer = self._ask([*messages, message], {"enum": list(labels)}, cancel)
        return next((label for label in labels if answer.strip() == json.dumps(label)), None)

    def _route(self, message: HumanMessage, cancel: Event) -> _Routing | None:
        schema = _Routing.model_json_schema()
        schema["properties"]["route"] = {"enum": list(self.catalog.routes)}
        schema["properties"]["intent"]["maxLength"] = 60
        schema["properties"]["rationale"]["maxLength"] = 160
        routes = "\n".join(_describe(route) for route in self.catalog.routes.values())
        prompt = _ROUTE_PROMPT.format(routes=routes)
        if self.model.count_tokens(prompt) > self.model.context_size * 3 // 4:
            raise ConfigError(
                f"The catalog is too long for {self.model.name} to read. Raise the model's "
                "`context`, or use the default classifier."
            )
        try:
            routing = _Routing.model_validate_json(
                self._ask([SystemMessage(prompt), message], schema, cancel)
            )
        except ValidationError:
            return None
        return routing if routing.route in self.catalog.routes else None

    def _ask(self, messages: list[BaseMessage], schema: dict[str, Any], cancel: Event) -> str:
        generation = Generation(temperature=self.temperature, schema=schema, cancel=cancel)
        return self.model.complete(messages, generation)


def _describe(route: Route) -> str:
    examples = "; ".join(json.dumps(text) for text in route.examples[:_EXAMPLES_SHOWN])
    return " ".join([f"{route.name}: {route.description}", *route.constraints, f"E.g. {examples}"])


def _invalid(what: str) -> Scoring:
    return Scoring({CLARIFY: 0.0}, INVALID, lambda _: f"The model wrote no valid {what}.")
