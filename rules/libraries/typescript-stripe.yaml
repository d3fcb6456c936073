name: stripe
title: Stripe
language: typescript
modules: [stripe]
checked: ""

sends: ["{charges,paymentIntents,refunds,transfers,payouts,invoiceItems,subscriptions}.create", invoices.pay]
