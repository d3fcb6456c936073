name: aws
title: S3, DynamoDB and SQS
language: python
modules: [boto3, aioboto3, botocore, aiobotocore, mypy_boto3_*, types_boto3_*]
checked: botocore 1.44.5

stores:
  - {call: [put_object], does: write, kind: object, key: [Key], anywhere: true}
  - {call: [upload_file, upload_fileobj], does: write, kind: object, key: [2, Key]}
  - {call: [Object.put], does: write, kind: object, key: [receiver]}
  - {call: [get_object, head_object, list_objects, list_objects_v2], does: read, kind: object, key: [Key, Prefix]}
  - {call: [download_file, download_fileobj], does: read, kind: object, key: [1, Key]}
  - {call: ["Object.{get,load}"], does: read, kind: object, key: [receiver]}
  - {call: [put_item, update_item], does: write, kind: table, key: [receiver, TableName]}
  - {call: [get_item, query, scan], does: read, kind: table, key: [receiver, TableName]}

queues: [receive_message, receive_messages]
sends: [send_email, send_raw_email, send_templated_email]
