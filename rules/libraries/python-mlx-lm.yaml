name: mlx-lm
title: MLX LM
language: python
modules: [mlx_lm]
checked: mlx-lm 0.32.2

steps:
  - call: [generate, stream_generate, batch_generate]
