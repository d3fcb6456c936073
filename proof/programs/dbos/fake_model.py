"""An HTTP client that answers chat completions itself: the amount of invoice N is N."""

import json
import time

import httpx2


def _answer(request):
    time.sleep(0.3)
    question = json.loads(request.content)["messages"][-1]["content"]
    message = {"role": "assistant", "content": question.rstrip("?").split()[-1]}
    return httpx2.Response(200, json={"choices": [{"index": 0, "finish_reason": "stop", "message": message}]})


http_client = httpx2.Client(transport=httpx2.MockTransport(_answer))
