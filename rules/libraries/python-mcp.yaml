name: mcp
title: Model Context Protocol
language: python
modules: [mcp, fastmcp]
checked: mcp 2.4.1

steps:
  - call: ["{ClientSession,ClientSessionGroup,Client}.call_tool"]
    tool: true
  - call: [session.create_message, Context.sample]

tools: ["{FastMCP,MCPServer}.{tool,add_tool}", Server.call_tool]
