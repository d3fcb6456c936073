"""The session is in a SQLite file, and an unfinished invocation is continued by its id."""

import asyncio
import time

from google.adk import Agent, Runner
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types

APP, USER, SESSION = "invoices", "accounts", "march-invoices"


def read_invoice(number: int) -> int:
    """Return the amount of an invoice."""
    print(f"reading invoice {number}")
    time.sleep(0.3)
    return number


async def main(task: str):
    agent = Agent(name="bookkeeper", model="gemini-2.5-flash", instruction="Keep the books.", tools=[read_invoice])
    sessions = SqliteSessionService("sessions.db")
    runner = Runner(app_name=APP, agent=agent, session_service=sessions, auto_create_session=True)
    session = await sessions.get_session(app_name=APP, user_id=USER, session_id=SESSION)
    if session and session.events:
        events = runner.run_async(user_id=USER, session_id=SESSION, invocation_id=session.events[-1].invocation_id)
    else:
        request = types.Content(role="user", parts=[types.Part(text=task)])
        events = runner.run_async(user_id=USER, session_id=SESSION, new_message=request)
    async for event in events:
        if event.is_final_response() and event.content:
            print("done:", event.content.parts[0].text)


if __name__ == "__main__":
    asyncio.run(main("Add up the invoices."))
