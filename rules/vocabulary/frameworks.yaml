# Whole names in snake case, as in code.yaml.
setters: ['(with|set)_\w+']
requests: ['req|request']
type-tests: [isinstance, type, hasattr]

# Requests to the project's own routes.
sends-body: ['(\w+_)?(post|put|patch)(_\w+)?']
# Searched in a file's path, whose group is the route: Next.js (both routers), SvelteKit, Nuxt and Remix.
route-files:
  - '(?:^|/)app/((?:(?!app/).)+)/route\.[jt]sx?$'
  - '(?:^|/)pages/(api/.+)\.[jt]sx?$'
  - '(?:^|/)src/routes/(.+)/\+server\.[jt]s$'
  - '(?:^|/)server/(api/.+?)\.(?:post|put|patch)\.[jt]s$'
  - '(?:^|/)app/routes/(api\.[^/]+)\.[jt]sx?$'
# Searched in the text of a file that may declare routes.
route-servers: ['@\w+\.(post|put|patch|route|api_route)\(|add_api_route|express|[Hh]ono|[Ff]astify|[Ee]lysia|koa|Router\b']

# Messages between a desktop app's processes, also through a helper.
invokes-channel: ['(\w+_)?invoke(_ipc)?|ipc(_call)?']
handles-channel: ['(\w+_)?handler?(_\w+)?']

# Agents' command lines.
spawns: ['exec(_run|_command|_file|_async)?|(run|execute)_(command|shell)|spawn']
same-command: [which, which_sync, getenv, get, split]
launchers: ['(ba|z)?sh|env|exec|sudo|nohup|timeout|npx|bunx|uvx']
interpreters: ['python[\d.]*|executable|uv|node|tsx|bun|exec_path']
