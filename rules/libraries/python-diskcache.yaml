name: diskcache
title: DiskCache
language: python
modules: [diskcache]
checked: diskcache 5.6.3

stores:
  - {call: ["{set,add,incr,setdefault,__setitem__,memoize}"], does: write, kind: key}
  - {call: ["{get,__getitem__,__contains__}"], does: read, kind: key}
