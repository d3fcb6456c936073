name: redis
title: Redis
language: python
modules: [redis, aioredis, valkey, upstash_redis]
checked: redis 8.2.1

stores:
  - call: ["{set,setex,psetex,setnx,mset,incr,incrby,hset,hmset,hsetnx,hincrby,sadd,zadd,rpush,lpush,lset,xadd}"]
    does: write
    kind: key
  - call:
      - "{get,mget,exists,keys,scan_iter,hget,hmget,hgetall,hexists,hkeys,hvals,hlen}"
      - "{smembers,sismember,scard,zrange,zscore,lrange,lindex,llen,xrange,xrevrange}"
    does: read
    kind: key

queues: ["{blpop,brpop,blmove,brpoplpush,bzpopmin,xread,xreadgroup}", "pubsub.{listen,get_message}"]
