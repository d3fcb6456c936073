name: bedrock
title: Amazon Bedrock
language: typescript
modules: ["@aws-sdk/client-bedrock-runtime", "@aws-sdk/client-bedrock-agent-runtime"]
checked: "@aws-sdk/client-bedrock-runtime 3.1197.0"

steps:
  - call: [send]
    given: [ConverseCommand, ConverseStreamCommand, InvokeAgentCommand, RetrieveAndGenerateCommand]
  - call: [send]
    given: [InvokeModelCommand, InvokeModelWithResponseStreamCommand]
    unless: embed
  - call: ["{converse,converseStream,invokeModel,invokeModelWithResponseStream}"]
    unless: embed
