name: rockslab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  # Native parts
  - rocksdb ==11.8.1 *_default  # not the jemalloc build
  - hdrhistogram-c=0.11.9
  - libboost-headers=1.91.0
  - nlohmann_json=3.12.0
  - cxx-compiler=2.0.0
  - go-nocgo=1.26.3  # it builds cgo too, with the compiler above
  - cmake=4.4.4
  - gperftools=2.18.1
  - ninja=1.13.2
  # The package
  - nanobind=2.12.0
  - scikit-build-core=1.1.1
  - binutils=2.46.1
  - distributed=2026.8.0
  - fio=3.41
  - jinja2=3.1.6
  - mistune=3.3.4
  - lazy-loader=0.6
  - matplotlib-base=3.11.2
  - numpy=2.5.4
  - pandas=3.0.6
  - psutil=7.2.2
  - pyarrow=25.0.0
  - pydantic=2.13.4
  - scipy=1.18.1
  - tqdm=4.70.1
  - typer=0.27.3
  # Notebooks
  - ipykernel=7.4.0
  - ipywidgets=8.1.9
  - jupyterlab=4.6.4
  - papermill=2.7.0
  # Tests and linters
  - clang-format=22.1.6
  - hypothesis=6.170.1
  - mypy=1.20.0
  - pandas-stubs=3.0.0.260204
  - pytest=9.1.1
  - ruff=0.16.9
  - wrk=4.2.0
  - pip=26.2.1
  - pip:
      - hdrhistogram==0.10.8
      - import-linter==2.18
      - playwright==1.66.1
      - types-psutil==7.2.2.20261223
      - types-tqdm==4.70.0.20261227
