title: a Pydantic AI agent
language: python
framework: pydantic-ai
tested: pydantic-ai-slim 2.82.0
code: |
  state = Path("march-invoices.json")
  history = ModelMessagesTypeAdapter.validate_json(state.read_bytes()) if state.exists() else None
  async with agent.iter(None if history else task, message_history=history) as run:
      async for node in run:
          if Agent.is_model_request_node(node):
              # The tools' results are in `node.request`, and not yet among the run's messages.
              messages = [*run.all_messages(), node.request]
              state.with_suffix(".tmp").write_bytes(ModelMessagesTypeAdapter.dump_json(messages))
              state.with_suffix(".tmp").replace(state)
  state.unlink()
note: >-
  With a history and no prompt, the run continues where the history ends.
