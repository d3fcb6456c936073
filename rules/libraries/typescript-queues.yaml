name: queues
title: Message queues (amqplib, NATS, pg-boss, Pub/Sub, Service Bus)
language: typescript
modules: [amqplib, nats, pg-boss, "@google-cloud/pubsub", "@azure/service-bus"]
checked: "nats 2.29.3"

queues: ["{createChannel,Channel}.get", "{subscribe,consume,fetch,pull,receiveMessages,getMessageIterator}"]
