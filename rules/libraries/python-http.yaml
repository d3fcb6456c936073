name: http
title: Requests, HTTPX and aiohttp
language: python
modules: [requests, httpx, httpx2, aiohttp, urllib3]
checked: requests 2.34.2, httpx 0.29.0, httpx2 2.18.2, aiohttp 3.14.5

stores:
  # Named so that `response.json().get("key")` is no request.
  - call:
      - "^{get,head,post,put,patch}"
      - "{Session,session,Client,AsyncClient,ClientSession}.{get,head,post,put,patch}"
    does: request
    kind: backend
    key: [0, url]
  - call: ["^{request,stream}", "{Session,session,Client,AsyncClient,ClientSession,PoolManager}.{request,stream}"]
    does: request
    kind: backend
    key: [1, url]
