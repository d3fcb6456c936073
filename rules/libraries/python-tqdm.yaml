name: tqdm
title: tqdm
language: python
modules: [tqdm]
checked: tqdm 4.70.2

wraps: [tqdm, tqdm_asyncio, tqdm_notebook]
fan-outs: [thread_map, process_map, tmap]
