name: stripe
title: Stripe
language: python
modules: [stripe]
checked: stripe 17.2.0

sends:
  - "{Charge,PaymentIntent,Refund,Transfer,Payout,Invoice,InvoiceItem,Subscription}.{create,create_async}"
  - "{charges,payment_intents,refunds,transfers,payouts,invoices,invoice_items,subscriptions}.{create,create_async}"
