name: bedrock
title: Amazon Bedrock
language: python
modules: [boto3, aioboto3, botocore, aiobotocore, mypy_boto3_bedrock*, types_boto3_bedrock*]
checked: botocore 1.44.5

steps:
  - call: [converse, converse_stream]
  - call: [invoke_model, invoke_model_with_response_stream]
    unless: embed
  # These runs live on the provider's side: starting one is a step.
  - call: [invoke_agent, invoke_inline_agent, invoke_flow, invoke_agent_runtime, "retrieve_and_generate*"]
