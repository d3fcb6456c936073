name: documents
title: Documents (polib, python-docx, python-pptx, openpyxl, pysubs2, EbookLib)
language: python
modules: [polib, docx, pptx, openpyxl, pysubs2, ebooklib]
checked: polib 1.2.0, python-docx 1.2.0, python-pptx 1.0.2, openpyxl 3.1.5, pysubs2 1.9.0, EbookLib 0.20

stores:
  # With no argument, a catalogue goes back to the file that it came from, so no file is named here.
  - {call: ["{pofile,mofile}.save"], does: write, kind: file, key: []}
  - {call: [pofile.untranslated_entries], does: read, kind: file, key: [], selects: true}
  - {call: [save, save_as_pofile, save_as_mofile, write_epub], does: write, kind: file}
  - call: ["^{pofile,mofile,Document,Presentation,load}", load_workbook, SSAFile.load, read_epub]
    does: read
    kind: file
