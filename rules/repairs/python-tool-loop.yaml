title: a hand-written tool loop
language: python
mentions: '(?i)tool_?(call|use)|function_?call|\btools\b'
tested: openai 3.76.1
code: |
  state = Path("march-invoices.json")
  messages = json.loads(state.read_text()) if state.exists() else [{"role": "user", "content": task}]
  while True:
      reply = client.chat.completions.create(model="gpt-5", messages=messages, tools=TOOLS).choices[0].message
      if not reply.tool_calls:
          break
      messages.append(reply.model_dump(exclude_none=True))
      for call in reply.tool_calls:
          messages.append({"role": "tool", "tool_call_id": call.id, "content": run_tool(call)})
      # Save only now, when every tool call has its result.
      state.with_suffix(".tmp").write_text(json.dumps(messages))
      state.with_suffix(".tmp").replace(state)
  state.unlink(missing_ok=True)
note: >-
  A provider refuses a conversation that has a tool call with no result, so never save between the two.
