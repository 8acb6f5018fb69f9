# The other Python bindings. python-rocksdb is tied to RocksDB 6.29, so it cannot share ours.
name: rockslab-bindings
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - python-rocksdb=0.7.0
  - pip
  - pip:
      - rocksdict==0.3.29
