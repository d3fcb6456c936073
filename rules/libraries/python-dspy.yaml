name: dspy
title: DSPy
language: python
modules: [dspy]
checked: dspy 3.4.1

steps:
  - call:
      - "{Predict,*ChainOfThought*,TypedPredictor}.{__call__,forward,acall,aforward,batch}"
      - "{MultiChainComparison,BestOfN,Refine}.{__call__,forward}"
      - "{LM,OpenAI}.{__call__,forward,acall,aforward}"

runs:
  # Model calls are cached on disk unless that is turned off, so a rerun on the same input replays them.
  - call: [ReAct, ReActV2, RLM, CodeAct, ProgramOfThought]
    start: ["{ReAct,ReActV2,RLM,CodeAct,ProgramOfThought}.{__call__,forward,acall,aforward}"]
    limit: [max_iters]
    store:
      default: durable
      off-if:
        - {call: [LM], anywhere: true, option: cache, equals: false}
        - {call: [configure_cache], anywhere: true, option: enable_disk_cache, equals: false}
    advice:
      default: >-
        DSPy's only store is its disk cache of model calls. Leave `cache=True` on the `LM`, so that running {name} again
        on the same input replays the finished calls; its tools still run again.

tools: [Tool]
