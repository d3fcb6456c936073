name: tqdm
title: tqdm
language: python
modules: [tqdm]
checked: ""

wraps: [tqdm, tqdm_asyncio, tqdm_notebook]
fan-outs: [thread_map, process_map, tmap]
