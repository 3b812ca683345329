/** The one door to the official MCP client. */
export {
  Client,
  deserializeMessage,
  ProtocolError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
export type { CallToolResult, JSONRPCMessage, Tool, Transport } from "@modelcontextprotocol/client";
