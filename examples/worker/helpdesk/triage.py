"""Gives each new ticket a topic."""

import sqlite3

from helpdesk.assistant import Assistant


def triage() -> None:
    assistant = Assistant()
    db = sqlite3.connect("helpdesk.db")
    tickets = db.execute("SELECT id, body FROM tickets WHERE status = 'new'").fetchall()
    for ticket_id, body in tickets:
        topic = assistant.classify(body)
        db.execute("UPDATE tickets SET topic = ?, status = 'triaged' WHERE id = ?", (topic, ticket_id))
        db.commit()
