name: aws
title: Amazon S3, DynamoDB, SQS and SES
language: typescript
modules:
  - "@aws-sdk/client-s3"
  - "@aws-sdk/lib-storage"
  - "@aws-sdk/client-dynamodb"
  - "@aws-sdk/lib-dynamodb"
  - "@aws-sdk/client-sqs"
  - "@aws-sdk/client-ses"
  - "@aws-sdk/client-sesv2"
  - aws-sdk
checked: "@aws-sdk/client-s3 3.1194.0, @aws-sdk/lib-dynamodb 3.1186.0"

# A command holds the key, so building it stands for sending it.
stores:
  - {call: [PutObjectCommand, Upload, putObject, upload], does: write, kind: object, key: [Bucket, Key]}
  - call: ["{GetObject,HeadObject,ListObjectsV2}Command", "{getObject,headObject,listObjectsV2}"]
    does: read
    kind: object
    key: [Bucket, Key, Prefix]
  - call: ["{Put,Update,PutItem,UpdateItem}Command", "{putItem,updateItem}", "*Document*.**.{put,update}"]
    does: write
    kind: table
    key: [TableName]
  - call: ["{Get,GetItem,Query,Scan}Command", getItem, "*Document*.**.{get,query,scan}"]
    does: read
    kind: table
    key: [TableName]

queues: [ReceiveMessageCommand, receiveMessage]
sends: [SendEmailCommand, SendRawEmailCommand, sendEmail]
