name: redis
title: Redis (node-redis, ioredis, Upstash, Vercel KV)
language: typescript
modules: [redis, "@redis/client", ioredis, iovalkey, "@upstash/redis", "@vercel/kv"]
checked: "@redis/client 6.4.0, ioredis 6.2.0, @upstash/redis 1.41.1"

stores:
  - call:
      - "{set,setex,setEx,setnx,setNX,mset,mSet,append,incr,incrby,incrBy}"
      - "{hset,hSet,hmset,hsetnx,hSetNX,hincrby,hIncrBy}"
      - "{rpush,rPush,lpush,lPush,lset,lSet,sadd,sAdd,zadd,zAdd,xadd,xAdd}"
    does: write
    kind: key
  - call:
      - "{get,mget,mGet,exists,keys}"
      - "{hget,hGet,hgetall,hGetAll,hmget,hmGet,hexists,hExists,hkeys,hKeys,hvals,hVals}"
      - "{lrange,lRange,llen,lLen,lindex,lIndex,smembers,sMembers,sismember,sIsMember,scard,sCard}"
      - "{zrange,zRange,zscore,zScore,xrange,xRange,xrevrange,xRevRange}"
    does: read
    kind: key

queues: ["{blpop,blPop,brpop,brPop,blmove,blMove,brpoplpush,brPopLPush,bzpopmin,bzPopMin,xreadgroup,xReadGroup}"]
