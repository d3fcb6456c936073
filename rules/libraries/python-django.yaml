name: django
title: Django
language: python
modules: [django]
checked: django 5.2

stores:
  - call: ["objects.**.{create,acreate,update,aupdate,*_or_create,*bulk_create,*bulk_update}", "Model.**.{save,asave}"]
    does: write
    kind: table
    key: [receiver]
  - call: ["objects.{get,aget,filter,exclude,all,values,values_list,first,last,latest,count,in_bulk,order_by}"]
    does: read
    kind: table
    key: [receiver]
  - {call: [get_object_or_404, aget_object_or_404], does: read, kind: table}
  - {call: ["cursor.{execute,executemany}", objects.raw], does: sql, kind: table}
  - {call: ["default_storage.save"], does: write, kind: object}
  - {call: ["default_storage.{open,exists,listdir}"], does: read, kind: object}

sends: [send_mail, send_mass_mail, "{EmailMessage,EmailMultiAlternatives}.send"]
fresh: [timezone.now, get_random_string]
