name: zustand
title: Zustand
language: typescript
modules: [zustand]
checked: zustand 5.1.0

# Only a store that is made with `persist` leaves the page. Its `set` is a parameter of the function given to `persist`.
stores:
  - {call: [persist.__call__, persist.setState], does: write, kind: browser, key: []}
  # `argument2` is the second parameter of the function that `persist` is given.
  - {call: [persist.getState, persist.argument2], does: read, kind: browser, key: []}

wraps: [create, create.__call__, createStore, createStore.__call__, devtools, subscribeWithSelector]
