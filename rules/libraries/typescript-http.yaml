name: http
title: HTTP clients (axios, got, ky, node-fetch, undici, ofetch)
language: typescript
modules: [axios, got, ky, node-fetch, cross-fetch, isomorphic-fetch, undici, ofetch]
checked: "axios 1.23.0, got 14.6.6, ky 1.14.3"

stores:
  - call: ["{default,fetch,ofetch,request,post,put,patch}", "{create,extend}.__call__"]
    does: request
    kind: backend
    key: [0, url]
  # A bare `get` would take in `response.headers.get`.
  - call: [^get, "{create,extend,AxiosInstance,KyInstance,Got}.get"]
    does: request
    kind: backend
