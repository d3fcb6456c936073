name: zustand
title: Zustand
language: typescript
modules: [zustand]
checked: zustand 5.1.0

# Only a store that is made with `persist` leaves the page. `argument1` and `argument2` are the `set` and `get`
# of the function that `persist` is given, and a call of the store itself is its hook.
stores:
  - {call: [persist.argument1, persist.setState], does: write, kind: browser, key: []}
  - {call: [persist.__call__, persist.getState, persist.argument2], does: read, kind: browser, key: []}

wraps: [create, create.__call__, createStore, createStore.__call__, devtools, subscribeWithSelector]
