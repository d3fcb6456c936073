name: stdlib
title: Python standard library
language: python
modules:
  [builtins, io, codecs, gzip, bz2, lzma, os, pathlib, glob, shutil, tempfile, json, pickle, marshal, tomllib, csv,
   shelve, dbm, sqlite3, urllib.request, smtplib, uuid, secrets, random, time, datetime, asyncio, concurrent.futures,
   multiprocessing, queue, socket, functools, itertools, getpass, sys, dataclasses.replace]
checked: CPython 3.11.7

stores:
  # `open` in builtins, io, codecs and the compressors. `os.open` takes flags, not a mode, and `shelve.open` is below.
  - {call: ["{builtins,io,codecs,gzip,bz2,lzma}.open", os.fdopen], does: open, kind: file}
  - {call: ["*Path.**.open"], does: open, kind: file, key: [receiver]}
  - {call: ["{open,fdopen,NamedTemporaryFile}.{write,writelines}"], does: write, kind: file, key: [receiver]}
  - {call: ["{open,fdopen}.{read,readline,readlines}"], does: read, kind: file, key: [receiver]}
  - {call: [write_text, write_bytes], does: write, kind: file, key: [receiver], replaces: true, anywhere: true}
  - {call: ["^print"], does: write, kind: file, key: [file]}
  - {call: [touch], does: write, kind: file, key: [receiver], anywhere: true}
  # The first entry that matches decides, so `os.path.exists(path)` comes before `path.exists()`.
  - call: ["os.path.{exists,isfile,isdir,getsize,getmtime}", "os.{listdir,scandir,walk,stat}", "glob.{glob,iglob}"]
    does: read
    kind: file
  - {call: [read_text, read_bytes, exists, is_file, iterdir], does: read, kind: file, key: [receiver], anywhere: true}
  - {call: ["*Path.**.{stat,is_dir}"], does: read, kind: file, key: [receiver]}
  - {call: ["*Path.**.{glob,rglob}"], does: read, kind: file, key: [receiver, 0]}
  - {call: ["os.{replace,rename}", shutil.move], does: move, kind: file, key: [1, dst]}
  # Named so that `path.name.replace("a", "b")` is no move.
  - call: ["{*Path,parent,with_*,joinpath,resolve,absolute,expanduser,home,cwd}.{replace,rename}"]
    does: move
    kind: file
  - {call: ["shutil.{copy,copy2,copyfile,copytree}"], does: write, kind: file, key: [1, dst]}
  - {call: ["{json,pickle,marshal}.dump"], does: write, kind: file, key: [1, fp, file]}
  - {call: ["{json,pickle,marshal,tomllib}.load", "csv.{reader,DictReader}"], does: read, kind: file}
  - {call: ["csv.{writer,DictWriter}.{writerow,writerows}"], does: write, kind: file, key: [receiver]}

  - {call: ["{shelve,dbm}.open.{__setitem__,update,setdefault,sync}"], does: write, kind: key, key: [receiver]}
  - {call: ["{shelve,dbm}.open.{__getitem__,__contains__,get,keys,items}"], does: read, kind: key, key: [receiver]}
  - {call: ["sqlite3.**.{execute,executemany,executescript}"], does: sql, kind: table}
  - {call: [request.urlopen, request.Request], does: request, kind: backend, key: [0, url]}

wraps: [functools.partial, dataclasses.replace]
fan-outs:
  - builtins.map
  - itertools.starmap
  - "*Executor.map"
  - "*Pool.{map,map_async,imap,imap_unordered,starmap,starmap_async}"
waits: [builtins.input, getpass.getpass, stdin.readline]
queues: ["*Queue.{get,get_nowait}", "socket.**.{accept,recv,recvfrom}", "StreamReader.{readline,readuntil}"]
sends: ["{SMTP,SMTP_SSL}.{sendmail,send_message}"]
fresh:
  - "uuid.{uuid1,uuid4,uuid6,uuid7}"
  - "secrets.token_*"
  - "os.{urandom,getpid}"
  - "random.{random,randint,randrange,getrandbits,choices}"
  - "time.{time,time_ns,strftime}"
  - "datetime.{now,utcnow}"
  - tempfile.mkdtemp
# `mkstemp` and `NamedTemporaryFile` are left out: given `dir=`, they are the first half of an atomic write.
temporary: ["tempfile.{gettempdir,mkdtemp,TemporaryDirectory}"]
deadlines: {asyncio.timeout: 1, asyncio.wait_for: 1}
