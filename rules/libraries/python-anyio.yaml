name: anyio
title: AnyIO and Trio
language: python
modules: [anyio, trio]
checked: anyio 4.16.0

stores:
  - {call: [open_file], does: open, kind: file}
  - {call: ["open_file.{write,writelines}"], does: write, kind: file, key: [receiver]}
  - {call: ["Path.**.{write_text,write_bytes}"], does: write, kind: file, key: [receiver], replaces: true}
  - {call: ["Path.**.{read_text,read_bytes,exists,is_file}"], does: read, kind: file, key: [receiver]}

queues: ["{create_memory_object_stream,open_memory_channel,*ReceiveStream}.**.receive"]
deadlines: {fail_after: 1, move_on_after: 1}
