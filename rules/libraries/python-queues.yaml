name: queues
title: Sockets and message queues
language: python
modules: [fastapi, starlette, websockets, kafka, aiokafka, confluent_kafka, pika, aio_pika, zmq]
checked: starlette 1.11.2

queues:
  - "WebSocket.{receive,receive_text,receive_json,receive_bytes,iter_text,iter_json,iter_bytes}"
  - "websockets.**.recv"
  - "*Consumer"
  - "*Consumer.{poll,consume,getone,getmany}"
  - "{channel,declare_queue}.{consume,basic_get,iterator}"
  - "zmq.**.recv*"
