foreach name : ['__init__.py', 'grid.py', 'memory.py', 'own_cache.py', 'placed_model.py', 'program.py', 'ranks.py', 'script.py', 'source.py', 'verify.py']
  python_package += import('fs').copyfile(name, install: true, install_dir: package_folder / '_torch')
endforeach
