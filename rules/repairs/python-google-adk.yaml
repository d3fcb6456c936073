title: an ADK model agent
language: python
framework: google-adk
tested: google-adk 2.13.0
code: |
  from google.adk.sessions.sqlite_session_service import SqliteSessionService

  APP, USER, SESSION = "invoices", "accounts", "march-invoices"

  sessions = SqliteSessionService("sessions.db")
  runner = Runner(app_name=APP, agent=agent, session_service=sessions, auto_create_session=True)
  session = await sessions.get_session(app_name=APP, user_id=USER, session_id=SESSION)
  if session and session.events:
      events = runner.run_async(user_id=USER, session_id=SESSION, invocation_id=session.events[-1].invocation_id)
  else:
      request = types.Content(role="user", parts=[types.Part(text=task)])
      events = runner.run_async(user_id=USER, session_id=SESSION, new_message=request)
note: >-
  A `SequentialAgent` root also needs `ResumabilityConfig(is_resumable=True)` on its `App`, which this program does not
  test.
