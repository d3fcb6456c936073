name: ai-sdk
title: Vercel AI SDK
language: typescript
modules:
  - ai
  - "@ai-sdk/*"
  - resumable-stream
  - workflow/api
  - "@trigger.dev/sdk/ai"
  - "@cloudflare/ai-chat"
checked: ai 4.3.19, 5.0.299, 6.0.347 and 7.1.5, @ai-sdk/react 4.0.192, resumable-stream 2.2.13, @cloudflare/ai-chat 0.12.2
package: ai
since: {onStepEnd: "7", onEnd: "7", onToolExecutionEnd: "7"}

steps:
  - call:
      - "{generateText,streamText,generateObject,streamObject,streamUI}"
      - experimental_{generateText,streamText,generateObject,streamObject,decide,extract}
      - LanguageModel*.{doGenerate,doStream}

runs:
  - call: ["{generateText,streamText}"]
    # `tools` alone is one step.
    when: &loops
      - {option: stopWhen, at-least: 2}
      - {option: stopWhen, holds: [hasToolCall, isLoopFinished]}
      - {option: stopWhen, callable: true}
      - {option: maxSteps, at-least: 2} # v4
      - {option: maxToolRoundtrips, at-least: 1}
      - {option: maxAutomaticRoundtrips, at-least: 1}
    unless:
      - {without: [tools]}
      # The provider runs these tools inside one reply.
      - option: tools
        only:
          - "tools.{webSearch*,webFetch*,googleSearch,urlContext,fileSearch}"
          - "tools.{codeExecution*,codeInterpreter,imageGeneration}"
    limit: [stopWhen, maxSteps]
    deadline: &deadline {timeout: 0.001, totalMs: 0.001}
    host: &host
      calls: ["{toUIMessageStream,toUIMessageStreamResponse,pipeUIMessageStreamToResponse,createUIMessageStream}"]
      bases: [AIChatAgent]
    step-hooks: &step-hooks
      - onStepEnd
      - onStepFinish
      - onStepStart
      - prepareStep
      - experimental_prepareStep
      - onToolExecutionEnd
      - experimental_onToolCallFinish
    end-hooks: &end-hooks [onEnd, onFinish]
    history: &history [messages, prompt, uiMessages]
    advice: &advice
      default: >-
        In the `onStepEnd` of {name}, append `step.response.messages` to a saved transcript, and pass that as `messages`
        at the next start. Before v7 the hook is `onStepFinish`, and that list holds every step so far: save the
        starting messages and the list over the old transcript.
      no-resume: &load Load the messages that the step hook saved, and pass them to {name} as `messages`.
    advice-before: &earlier
      "7":
        default: >-
          In the `onStepFinish` of {name}, save `[...messages, ...step.response.messages]` over the old transcript, and
          pass that as `messages` at the next start. The list holds every step so far, so do not append it. This version
          has no `onStepEnd`, and a killed process never reaches `onFinish`.
        no-resume: *load

  - call:
      - ToolLoopAgent.{generate,stream}
      - "{createAgentUIStream,createAgentUIStreamResponse,pipeAgentUIStreamToResponse}"
    when: [{option: tools}]
    unless: [{option: stopWhen, at-most: 1}]
    limit: [stopWhen]
    default-limit: 20
    deadline: *deadline
    host: *host
    step-hooks: *step-hooks
    end-hooks: *end-hooks
    history: *history
    advice: *advice
    advice-before: *earlier

  # This name stops after one step in v5 and after 20 from v6, so only a stated bound shows a run.
  - call: ["Experimental_Agent.{generate,stream,respond}"]
    when: *loops
    limit: [stopWhen]
    deadline: *deadline
    host: *host
    step-hooks: *step-hooks
    end-hooks: *end-hooks
    history: *history
    advice: *advice
    advice-before: *earlier

reconnects:
  - call: [useChat]
    when: [{option: resume}]
    servers: &servers
      - {keeps: [workflow/api.start], serves: [workflow/api.getRun]}
      - {keeps: [chat.agent]}
      # The chunks stay in the process that makes them. Redis only relays them.
      - keeps: [createNewResumableStream, resumableStream]
        serves: [resumeExistingStream, resumableStream]
        cancels: [abortSignal]
        survives: disconnect
    advice: &reconnect-advice >-
      Hand the stream to `createNewResumableStream` in the POST route, and add a GET route at `/api/chat/[id]/stream`
      that calls `resumeExistingStream`; or remove the resume. Do not pass the request's signal as `abortSignal`. That
      survives a disconnect, not a server crash.
  - call: ["{resumeStream,experimental_resume}"]
    servers: *servers
    advice: *reconnect-advice

tools: [tool, dynamicTool]
