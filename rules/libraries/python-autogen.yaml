name: autogen
title: AutoGen
language: python
modules: [autogen_agentchat, autogen_core, autogen_ext, autogen]
checked: autogen-agentchat 0.7.5, pyautogen 0.2.35

steps:
  - call:
      - "*ChatCompletionClient.{create,create_stream}"
      - OpenAIWrapper.create
      - "*Agent.{generate_reply,a_generate_reply,generate_oai_reply,on_messages,on_messages_stream}"

runs:
  - call: ["{RoundRobinGroupChat,SelectorGroupChat,Swarm,GraphFlow,MagenticOneGroupChat,MagenticOne}"]
    start: ["{*GroupChat,Swarm,GraphFlow,MagenticOne,Team}.{run,run_stream}"]
    unless: [{option: max_turns, equals: 1}]
    limit: [max_turns]
    history: [task]
    advice:
      default: >-
        `save_state()` is unsafe while a team runs. Give {name} `max_turns=1` and call `run()` in a loop, writing
        `await team.save_state()` after each turn; at the start, give what was saved to `load_state`.

  # With tools but no higher `max_tool_iterations`, an agent takes one round.
  - call: ["AssistantAgent.{run,run_stream}"]
    when: [{option: max_tool_iterations, at-least: 2}]
    limit: [max_tool_iterations]
    advice:
      default: >-
        Leave `max_tool_iterations` at 1 and call {name} in a loop, writing `await agent.save_state()` after each round;
        at the start, give what was saved to `load_state`.

  # AutoGen 0.2, and AG2 before 1.0.
  - call: ["{initiate_chat,a_initiate_chat,initiate_chats,a_initiate_chats,initiate_group_chat,initiate_swarm_chat}"]
    unless: [{option: max_turns, equals: 1}]
    limit: [max_turns, max_round, max_rounds]
    history: [messages, message]
    advice:
      default: >-
        Save each message of {name} from a `process_message_before_send` hook. After a crash, give them to
        `GroupChatManager.resume(messages=...)`, and start the chat from its result with `clear_history=False`.

tools: [FunctionTool, register_function, register_for_llm, register_for_execution]
