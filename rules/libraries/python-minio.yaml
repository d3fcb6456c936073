name: minio
title: MinIO
language: python
modules: [minio]
checked: minio 7.2.20

stores:
  - {call: [put_object, fput_object], does: write, kind: object, key: [1, object_name]}
  - {call: [get_object, fget_object, stat_object, list_objects], does: read, kind: object, key: [1, object_name, prefix]}
