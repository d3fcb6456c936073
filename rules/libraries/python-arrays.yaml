name: arrays
title: NumPy and PyTorch files
language: python
modules: [numpy, torch]
checked: numpy 2.4.6

stores:
  - {call: ["numpy.{save,savez,savez_compressed,savetxt}"], does: write, kind: file}
  - {call: [torch.save], does: write, kind: file, key: [1, f]}
  - {call: ["{numpy,torch}.load", numpy.loadtxt], does: read, kind: file}
