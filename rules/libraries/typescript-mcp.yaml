name: mcp
title: Model Context Protocol
language: typescript
modules: ["@modelcontextprotocol/sdk", "@modelcontextprotocol/client", "@modelcontextprotocol/server"]
checked: "@modelcontextprotocol/sdk 1.32.3"

steps:
  - call: ["{callTool,callToolStream}"]
    tool: true
  - call: [createMessage]

tools: [McpServer.tool, McpServer.registerTool]
waits: [elicitInput]
