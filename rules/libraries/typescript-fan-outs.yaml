name: fan-outs
title: Collection helpers (p-map, Bluebird, async, Lodash)
language: typescript
modules: [p-map, p-each-series, p-reduce, p-times, tiny-async-pool, bluebird, async, lodash, lodash-es, "@supercharge/promise-pool"]
checked: "p-map 7.1.2, @types/async 3.2.26"

fan-outs:
  - "{p-map,p-each-series,p-reduce,p-times,tiny-async-pool}.default"
  - "{map,mapSeries,mapLimit,each,eachSeries,eachLimit,eachOfLimit,forEach,flatMap,reduce,times,pMapIterable}"
  - PromisePool.**.process
