- id: pkggen-render-check
  name: pkggen render --check
  description: Refuse a commit whose PKGBUILD or .SRCINFO is not what the recipe gives.
  entry: pkggen render --check
  language: python
  pass_filenames: false
  always_run: true
