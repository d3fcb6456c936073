name: letta
title: Letta
language: python
modules: [letta_client]
package: letta-client
checked: letta-client 1.12.1

# A message is a whole turn of the agent in the server.
steps:
  - call: ["{agents,conversations}.messages.{create,stream}"]
