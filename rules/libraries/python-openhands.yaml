name: openhands
title: OpenHands SDK
language: python
modules: [openhands.sdk]
package: openhands-sdk
checked: openhands-sdk 1.58.2

steps:
  - call: ["LLM.{completion,acompletion,responses,aresponses}", "{Conversation,LocalConversation}.ask_agent"]

runs:
  - call: [Conversation, LocalConversation]
    start: ["{Conversation,LocalConversation}.{run,arun}"]
    limit: [max_iteration_per_run]
    default-limit: 500
    # With no id, each start makes up a new one.
    store:
      options: [persistence_dir, file_store]
      volatile: [InMemoryFileStore]
      id: [conversation_id]
      resume: [{option: conversation_id}]
    step-hooks: [callbacks]
    advice:
      default: Give {name} a `persistence_dir`, and a `conversation_id` that a restart can find.
